/*
 * The native half of io.rondo.memory.HostArithmetic: the predefined reductions, as loops for the compiler to vectorise.
 *
 * A result must not depend on whether a vector or a scalar instruction computed it. So nothing is fused, and every NaN
 * comes out as the same one, since the processor would keep the payload of whichever operand the compiler put first.
 *
 * The way to a loop has no indirect branch: where a hypervisor turns their prediction off, each costs more than a short loop.
 */
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "no-jump-tables")

#include <stddef.h>

#include "reduce.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* In the order of Operator and NumberType, in io.rondo.collective.op. */
enum { MAX, MIN, SUM, PROD, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC };
enum { UINT8, UINT16, INT16, INT32, INT64, FLOAT, DOUBLE, FLOAT16, BFLOAT16, FLOAT_COMPLEX, DOUBLE_COMPLEX,
       INT2, SHORT_INT, LONG_INT, FLOAT_INT, DOUBLE_INT };

#define CAST(from, to, value) (((union { from in; to out; }) {.in = (value)}).out)
#define BITS(value) CAST(float, uint32_t, value)
#define REAL(bits) CAST(uint32_t, float, bits)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* As in Java's Math.min, NaN prevails and -0 is below 0. The two orders differ only then, and OR settles it. */
#define REAL_FUNCTIONS(T, Bits) \
    INLINE T tidy_##T(T x) { return x == x ? x : (T) __builtin_nan(""); } \
    INLINE T min_##T(T a, T b) { return CAST(Bits, T, CAST(T, Bits, LESSER(a, b)) | CAST(T, Bits, LESSER(b, a))); }
REAL_FUNCTIONS(float, uint32_t)
REAL_FUNCTIONS(double, uint64_t)

/* Drops low bits, rounding to nearest and ties to even. */
INLINE uint32_t round_off(uint32_t bits, int dropped)
{
    return (bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

INLINE float from_bfloat16(uint32_t x) { return REAL(x << 16); }
INLINE uint32_t to_bfloat16(float x) { return round_off(BITS(x), 16); }

/* The exponent biases of float and float16 differ by 112, and the smallest normal float16 is 2^-14. */
INLINE float from_float16(uint32_t x)
{
    int32_t rebiased = ((x & 0x7fff) << 13) + (112 << 23);
    uint32_t subnormal = BITS(REAL(rebiased + (1 << 23)) - 0x1p-14f);
    uint32_t normal = rebiased < 143 << 23 ? rebiased : rebiased | 0xff << 23;
    return REAL((rebiased < 113 << 23 ? subnormal : normal) | (x & 0x8000) << 16);
}

INLINE uint32_t to_float16(float x)
{
    float magnitude = __builtin_fabsf(x);
    uint32_t subnormal = BITS(magnitude + 0.5f) - BITS(0.5f); /* A step of float at 0.5 is one of float16 at 0. */
    uint32_t normal = LESSER(round_off(BITS(magnitude) - (112 << 23), 13), 0x7c00);
    return (x != x ? 0x7e00 : magnitude < 0x1p-14f ? subnormal : normal) | (BITS(x) >> 16 & 0x8000);
}

/* Runs a statement on operands a and b and their result *c, at any alignment. Only `used` bytes of the last exist. */
#define EACH(T, used, ...) { \
    typedef struct __attribute__((packed, may_alias)) { T it; } cell; \
    size_t count = (bytes + sizeof(cell) - (used)) / sizeof(cell); \
    _Pragma("GCC ivdep") for (size_t i = 0; i < count; i++) { \
        const cell *a = (const cell *) left + i, *b = (const cell *) right + i; \
        cell *c = (cell *) result + i; \
        __VA_ARGS__; \
    } \
    return JNI_TRUE; }

#define MAP(T, expression) EACH(T, sizeof(T), T x = a->it, y = b->it; c->it = (expression))

/* Sums and products are unsigned, so that they wrap. */
#define INTEGERS(T, Unsigned) switch (operator) { \
    case MAX: MAP(T, x > y ? x : y) \
    case MIN: MAP(T, LESSER(x, y)) \
    case SUM: MAP(Unsigned, x + y) \
    case PROD: MAP(Unsigned, 1u * x * y) \
    case LAND: MAP(T, (x != 0) & (y != 0)) \
    case LOR: MAP(T, (x | y) != 0) \
    case LXOR: MAP(T, (x != 0) ^ (y != 0)) \
    case BAND: MAP(T, x & y) \
    case BOR: MAP(T, x | y) \
    case BXOR: MAP(T, x ^ y) \
    } break

#define REALS(Stored, T, load, store) switch (operator) { \
    case MAX: MAP(Stored, store(tidy_##T(-min_##T(-load(x), -load(y))))) \
    case MIN: MAP(Stored, store(tidy_##T(min_##T(load(x), load(y))))) \
    case SUM: MAP(Stored, store(tidy_##T(load(x) + load(y)))) \
    case PROD: MAP(Stored, store(tidy_##T(load(x) * load(y)))) \
    } break

#define COMPLEX(T) switch (operator) { \
    case SUM: MAP(T, tidy_##T(x + y)) \
    case PROD: EACH(struct { T re; T im; }, 2 * sizeof(T), \
        T re = a->it.re * b->it.re - a->it.im * b->it.im, im = a->it.re * b->it.im + a->it.im * b->it.re; \
        c->it.re = tidy_##T(re); \
        c->it.im = tidy_##T(im)) \
    } break

/* NaN prevails, as in MIN and MAX; a tie goes to the lower index. The padding of a pair is left alone. */
#define LOCATE(T, beats) EACH(struct { T value; int32_t index; }, offsetof(cell, it.index) + sizeof(int32_t), \
    T x = a->it.value, y = b->it.value; \
    int32_t p = a->it.index, q = b->it.index; \
    int left_wins = (x beats y) | (IS_NAN(x) > IS_NAN(y)), right_wins = (y beats x) | (IS_NAN(y) > IS_NAN(x)); \
    int take_right = right_wins | ((left_wins == 0) & (q < p)); \
    c->it.value = take_right ? y : x; \
    c->it.index = take_right ? q : p)
#define IS_NAN(x) ((x) != (x))

#define PAIRS(T) switch (operator) { \
    case MAXLOC: LOCATE(T, >) \
    case MINLOC: LOCATE(T, <) \
    } break

#ifdef __x86_64__
/* The compiler does not vectorise with the instructions that convert float16. Every processor with AVX2 has them. */
__attribute__((target("avx2,f16c"))) static size_t sum_float16(const char *left, const char *right, char *result,
                                                               size_t bytes)
{
    size_t done = 0;
    for (; bytes - done >= sizeof(__m128i); done += sizeof(__m128i)) {
        __m256 sum = _mm256_cvtph_ps(_mm_loadu_si128((const void *) (left + done)))
                     + _mm256_cvtph_ps(_mm_loadu_si128((const void *) (right + done)));
        sum = _mm256_blendv_ps(sum, _mm256_set1_ps(__builtin_nanf("")), _mm256_cmp_ps(sum, sum, _CMP_UNORD_Q));
        _mm_storeu_si128((void *) (result + done), _mm256_cvtps_ph(sum, _MM_FROUND_TO_NEAREST_INT));
    }
    return done;
}
#endif

INLINE jboolean combine_with_any(int operator, int type, const char *left, const char *right, char *result, size_t bytes)
{
    switch (type) {
    case UINT8: INTEGERS(uint8_t, uint8_t);
    case UINT16: INTEGERS(uint16_t, uint16_t);
    case INT16: INTEGERS(int16_t, uint16_t);
    case INT32: INTEGERS(int32_t, uint32_t);
    case INT64: INTEGERS(int64_t, uint64_t);
    case FLOAT: REALS(float, float, +, +);
    case DOUBLE: REALS(double, double, +, +);
    case FLOAT16: REALS(uint16_t, float, from_float16, to_float16);
    case BFLOAT16: REALS(uint16_t, float, from_bfloat16, to_bfloat16);
    case FLOAT_COMPLEX: COMPLEX(float);
    case DOUBLE_COMPLEX: COMPLEX(double);
    case INT2: PAIRS(int32_t);
    case SHORT_INT: PAIRS(int16_t);
    case LONG_INT: PAIRS(int64_t);
    case FLOAT_INT: PAIRS(float);
    case DOUBLE_INT: PAIRS(double);
    }
    return JNI_FALSE;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static jboolean combine_with_avx2(int operator, int type, const char *left,
                                                                  const char *right, char *result, size_t bytes)
{
    size_t done = type == FLOAT16 && operator == SUM ? sum_float16(left, right, result, bytes) : 0;
    return combine_with_any(operator, type, left + done, right + done, result + done, bytes - done);
}

/* Sums are most of all reductions, and the only ones worth a third copy. */
__attribute__((target("avx512f,avx512bw"))) static jboolean sum_with_avx512(int type, const char *left, const char *right,
                                                                            char *result, size_t bytes)
{
    return combine_with_any(SUM, type, left, right, result, bytes);
}
#endif

jboolean combine(int operator, int type, const char *left, const char *right, char *result, size_t bytes)
{
#ifdef __x86_64__
    /* Processors from before VBMI2 lower their clock for vectors this wide. */
    if (bytes >= 512 && operator == SUM && type <= DOUBLE && __builtin_cpu_supports("avx512vbmi2")) {
        return sum_with_avx512(type, left, right, result, bytes);
    } else if (__builtin_cpu_supports("avx2")) {
        return combine_with_avx2(operator, type, left, right, result, bytes);
    }
#endif
    return combine_with_any(operator, type, left, right, result, bytes);
}

/* Holding an array costs more than a short loop, so a result that is an operand's array is not held again. */
NATIVE(jboolean, memory_RawMemory, combine, jint operator, jint type, jarray left, jlong left_offset, jarray right,
       jlong right_offset, jarray result, jlong result_offset, jlong bytes, jboolean into_left, jboolean into_right)
{
    char *c = hold(env, result);
    char *a = into_left ? c : hold(env, left);
    char *b = into_right ? c : hold(env, right);
    jboolean known = combine(operator, type, at(a, left_offset), at(b, right_offset), at(c, result_offset), bytes);
    release(env, into_right ? NULL : right, b);
    release(env, into_left ? NULL : left, a);
    release(env, result, c);
    return known;
}
