// Reduces several vectors in their order, and gives each target its range of the result. io.rondo.cuda.ReduceKernel
// writes the argument. Two operands give the same bits as src/main/c/reduce.c; with more, 16-bit reals stay floats until
// the end.
//
// Memory bounds the speed, so the operation is looked up for every 16 bytes instead of having a loop of its own.
#pragma once
#include "completion.cuh"

// In the order of Operator and NumberType, in io.rondo.collective.op.
enum { MAX, MIN, SUM, PROD, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC };
enum { UINT8, UINT16, INT16, INT32, INT64, FLOAT, DOUBLE, FLOAT16, BFLOAT16, FLOAT_COMPLEX, DOUBLE_COMPLEX,
       INT2, SHORT_INT, LONG_INT, FLOAT_INT, DOUBLE_INT };

const int MOST_OPERANDS = 32;
const int WORD_BYTES = 16;
const unsigned ALL_BYTES = 0xffff;

// Takes the bytes of the result from one position up to another.
struct Target {
    u64 origin; // the address that position 0 would have
    u64 from;
    u64 to;
};

struct Reduction {
    Completion completion;
    u64 from; // a multiple of WORD_BYTES
    u64 to;
    int op;
    int type;
    int sourceCount;
    int targetCount;
    u64 sources[MOST_OPERANDS];
    Target targets[MOST_OPERANDS];
};

// A whole number of numbers of any type.
struct __align__(WORD_BYTES) Word {
    u64 low;
    u64 high;
};

__device__ inline u64 join(unsigned low, unsigned high) { return (u64) high << 32 | low; }
__device__ inline float lowFloat(u64 bits) { return __uint_as_float(bits); }
__device__ inline float highFloat(u64 bits) { return __uint_as_float(bits >> 32); }
__device__ inline double real(u64 bits) { return __longlong_as_double(bits); }

// Every NaN comes out as the same one.
__device__ inline unsigned bitsOf(float x) { return x == x ? __float_as_uint(x) : 0x7fc00000; }
__device__ inline u64 bitsOf(double x) { return x == x ? __double_as_longlong(x) : 0x7ff8000000000000; }

// The compiler never fuses these.
__device__ inline float plus(float x, float y) { return __fadd_rn(x, y); }
__device__ inline double plus(double x, double y) { return __dadd_rn(x, y); }
__device__ inline float times(float x, float y) { return __fmul_rn(x, y); }
__device__ inline double times(double x, double y) { return __dmul_rn(x, y); }

// As in Java's Math.min and Math.max, NaN prevails and -0 is below 0.
template <typename T> __device__ T reals(int op, T x, T y)
{
    if (op == SUM) {
        return plus(x, y);
    }
    if (op == PROD) {
        return times(x, y);
    }
    bool below = x < y || (x == y && signbit(x));
    return x != x || (y == y && below == (op == MIN)) ? x : y;
}

__device__ inline u64 floats(int op, u64 a, u64 b)
{
    return join(bitsOf(reals(op, lowFloat(a), lowFloat(b))), bitsOf(reals(op, highFloat(a), highFloat(b))));
}

__device__ inline Word floats(int op, Word a, Word b) { return {floats(op, a.low, b.low), floats(op, a.high, b.high)}; }

// Each integer is moved to the top of 64 bits, where it wraps and compares as it would in its own width.
__device__ inline u64 integers(int op, int type, u64 a, u64 b)
{
    if (op >= BAND) {
        return op == BAND ? a & b : op == BOR ? a | b : a ^ b;
    }
    int unused = type == UINT8 ? 56 : type <= INT16 ? 48 : type == INT32 ? 32 : 0;
    u64 sign = (u64) (type >= INT16) << 63;
    u64 result = 0;
#pragma unroll 1
    for (int shift = 0; shift < 64; shift += 64 - unused) {
        u64 x = a >> shift << unused;
        u64 y = b >> shift << unused;
        u64 z;
        if (op == SUM) {
            z = x + y;
        } else if (op == PROD) {
            z = x * (y >> unused);
        } else if (op <= MIN) {
            z = ((x ^ sign) < (y ^ sign)) == (op == MIN) ? x : y;
        } else {
            z = (u64) (op == LAND ? x && y : op == LOR ? x || y : !x != !y) << unused;
        }
        result |= z >> unused << shift;
    }
    return result;
}

template <typename T> __device__ T realPart(T a, T ai, T b, T bi) { return plus(times(a, b), -times(ai, bi)); }
template <typename T> __device__ T imaginaryPart(T a, T ai, T b, T bi) { return plus(times(a, bi), times(ai, b)); }

__device__ inline u64 complexProduct(u64 a, u64 b)
{
    return join(bitsOf(realPart(lowFloat(a), highFloat(a), lowFloat(b), highFloat(b))),
                bitsOf(imaginaryPart(lowFloat(a), highFloat(a), lowFloat(b), highFloat(b))));
}

__device__ inline Word complexProduct(Word a, Word b)
{
    return {bitsOf(realPart(real(a.low), real(a.high), real(b.low), real(b.high))),
            bitsOf(imaginaryPart(real(a.low), real(a.high), real(b.low), real(b.high)))};
}

// NaN prevails, as in MIN and MAX; a tie goes to the lower index.
template <typename T> __device__ bool rightWins(int op, T x, T y, int leftIndex, int rightIndex)
{
    bool left = (op == MAXLOC ? x > y : x < y) || (x != x && y == y);
    bool right = (op == MAXLOC ? y > x : y < x) || (y != y && x == x);
    return right || (!left && rightIndex < leftIndex);
}

// A double holds the value of each of the short pairs exactly.
__device__ inline double valueOf(int type, u64 pair)
{
    return type == FLOAT_INT ? (double) lowFloat(pair) : type == INT2 ? (double) (int) pair : (double) (short) pair;
}

__device__ inline u64 shortPairs(int op, int type, u64 a, u64 b)
{
    return rightWins(op, valueOf(type, a), valueOf(type, b), a >> 32, b >> 32) ? b : a;
}

__device__ inline Word combine(int op, int type, Word a, Word b)
{
    if (type == FLOAT || (type == FLOAT_COMPLEX && op == SUM)) {
        return floats(op, a, b);
    }
    if (type == DOUBLE || (type == DOUBLE_COMPLEX && op == SUM)) {
        return {bitsOf(reals(op, real(a.low), real(b.low))), bitsOf(reals(op, real(a.high), real(b.high)))};
    }
    if (type <= INT64) {
        return {integers(op, type, a.low, b.low), integers(op, type, a.high, b.high)};
    }
    switch (type) {
    case FLOAT_COMPLEX: return {complexProduct(a.low, b.low), complexProduct(a.high, b.high)};
    case DOUBLE_COMPLEX: return complexProduct(a, b);
    case LONG_INT: return rightWins(op, (long long) a.low, (long long) b.low, a.high, b.high) ? b : a;
    case DOUBLE_INT: return rightWins(op, real(a.low), real(b.low), a.high, b.high) ? b : a;
    default: return {shortPairs(op, type, a.low, b.low), shortPairs(op, type, a.high, b.high)};
    }
}

__device__ inline unsigned widenOne(int type, unsigned short x)
{
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return type == FLOAT16 ? __float_as_uint(wide) : (unsigned) x << 16;
}

// Rounds to nearest, ties to even.
__device__ inline unsigned narrowOne(int type, unsigned bits)
{
    float x = __uint_as_float(bits);
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
    return type == BFLOAT16 ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : x == x ? half : 0x7e00;
}

// Four 16-bit reals as floats, and back.
__device__ inline Word widen(int type, u64 x)
{
    return {join(widenOne(type, x), widenOne(type, x >> 16)), join(widenOne(type, x >> 32), widenOne(type, x >> 48))};
}

__device__ inline u64 narrow(int type, Word x)
{
    return join(narrowOne(type, x.low) | narrowOne(type, x.low >> 32) << 16,
                narrowOne(type, x.high) | narrowOne(type, x.high >> 32) << 16);
}

// Masks have a bit for each byte of a word. This one has those of the word at a position that lie before another.
__device__ inline unsigned bytesBefore(u64 end, u64 position)
{
    return end >= position + WORD_BYTES ? ALL_BYTES : end > position ? (1u << (end - position)) - 1 : 0;
}

// The padding of a pair is left alone.
__device__ inline unsigned dataBytes(int type)
{
    return type == SHORT_INT ? 0xf3f3 : type == LONG_INT || type == DOUBLE_INT ? 0x0fff : ALL_BYTES;
}

__device__ inline Word load(u64 address, unsigned mask)
{
    if (mask == ALL_BYTES && address % WORD_BYTES == 0) {
        return *(const Word *) address;
    }
    if (mask == ALL_BYTES && address % sizeof(unsigned) == 0) {
        const unsigned *parts = (const unsigned *) address;
        return {join(parts[0], parts[1]), join(parts[2], parts[3])};
    }
    Word word = {};
#pragma unroll 1
    for (int i = WORD_BYTES - 1; i >= 0; i--) {
        u64 byte = mask >> i & 1 ? ((const unsigned char *) address)[i] : 0;
        word = {word.low << 8 | byte, word.high << 8 | word.low >> 56};
    }
    return word;
}

__device__ inline void store(u64 address, unsigned mask, Word word)
{
    if (mask == ALL_BYTES && address % WORD_BYTES == 0) {
        *(Word *) address = word;
    } else if (mask == ALL_BYTES && address % sizeof(unsigned) == 0) {
        unsigned *parts = (unsigned *) address;
        parts[0] = word.low, parts[1] = word.low >> 32, parts[2] = word.high, parts[3] = word.high >> 32;
    } else {
#pragma unroll 1
        for (int i = 0; mask >> i != 0; i++) {
            if (mask >> i & 1) {
                ((unsigned char *) address)[i] = (i < 8 ? word.low : word.high) >> i % 8 * 8;
            }
        }
    }
}

// Each source is loaded before the previous one is used, which hides the latency of memory.
__device__ __forceinline__ Word fold(const Reduction &table, u64 position, unsigned mask)
{
    int type = table.type;
    bool tiny = type == FLOAT16 || type == BFLOAT16;
    Word result = load(table.sources[0] + position, mask);
    Word next = load(table.sources[1] + position, mask);
    Word upper = {};
    if (tiny) {
        upper = widen(type, result.high);
        result = widen(type, result.low);
    }
#pragma unroll 1
    for (int taken = 2; taken <= table.sourceCount; taken++) {
        Word operand = next;
        if (taken < table.sourceCount) {
            next = load(table.sources[taken] + position, mask);
        }
        if (tiny) {
            upper = floats(table.op, upper, widen(type, operand.high));
            operand = widen(type, operand.low);
        }
        result = combine(table.op, tiny ? FLOAT : type, result, operand);
    }
    return tiny ? Word{narrow(type, result), narrow(type, upper)} : result;
}

// One thread reads all operands of a word before it writes it, so a target may be a source at the same positions.
__device__ __forceinline__ void reduceAll(const Reduction &table)
{
    u64 step = (u64) gridDim.x * blockDim.x * WORD_BYTES;
    u64 first = table.from + ((u64) blockIdx.x * blockDim.x + threadIdx.x) * WORD_BYTES;
#pragma unroll 1
    for (u64 position = first; position < table.to; position += step) {
        unsigned mask = bytesBefore(table.to, position);
        Word result = fold(table, position, mask);
        mask &= dataBytes(table.type);
#pragma unroll 1
        for (int i = 0; i < table.targetCount; i++) {
            Target target = table.targets[i];
            unsigned taken = bytesBefore(target.to, position) & ~bytesBefore(target.from, position);
            store(target.origin + position, mask & taken, result);
        }
    }
    finish(table.completion);
}
