// Writes and checks the benchmarks' data where it lies. The words are those of io.rondo.bench.buffer.TestPattern.
using u64 = unsigned long long;

enum Form : u64 { PLAIN, INT_SUM, FLOAT_SUM };

// PatternKernels passes it as an array of longs.
struct Content {
    u64 round;
    u64 firstRank;
    u64 endRank;
    u64 number;
    Form form;
    u64 start;
    u64 flipped;
};

constexpr unsigned PAGE_WORDS = 4096;
constexpr int TERM_BITS = 10;

static __device__ u64 mix(u64 value) {
    u64 mixed = (value + 1) * 0x9E3779B97F4A7C15ULL;
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL;
    return mixed ^ (mixed >> 32);
}

static __device__ unsigned noise(const Content &content, u64 sender, u64 position) {
    u64 seed = mix(mix(mix(content.round) + sender) + content.number);
    u64 keys = mix(seed + position / PAGE_WORDS);
    return unsigned(mix(position % PAGE_WORDS)) * (unsigned(keys) | 1) + unsigned(keys >> 32);
}

static __device__ unsigned word(const Content &content, u64 index) {
    unsigned value = 0;
#pragma unroll 1
    for (u64 rank = content.firstRank; rank < content.endRank; rank++) {
        value += noise(content, rank, content.start + index) >> (content.form == PLAIN ? 0 : 32 - TERM_BITS);
    }
    return (content.form == FLOAT_SUM ? __float_as_uint(float(value)) : value) ^ unsigned(content.flipped);
}

extern "C" __global__ void fill(unsigned *words, u64 count, Content content) {
    for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        words[i] = word(content, i);
    }
}

// Adds the words that differ to wrong[0], and the bytes that differ to wrong[1].
extern "C" __global__ void compare(const unsigned *words, u64 count, Content content, u64 *wrong) {
    u64 wrongWords = 0, wrongBytes = 0;
    for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        unsigned differing = __vcmpne4(words[i], word(content, i));
        wrongWords += differing != 0;
        wrongBytes += __popc(differing) / 8;
    }
    if (wrongWords != 0) {
        atomicAdd(&wrong[0], wrongWords);
        atomicAdd(&wrong[1], wrongBytes);
    }
}
