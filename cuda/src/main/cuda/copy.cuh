// Copies blocks of bytes with the widest words that their alignment allows. The includer defines LOAD(address).
#pragma once
#include "completion.cuh"

// Equally spaced blocks of bytes. The thread groups from firstGroup up to the next copy's share the work.
struct Copy {
    const char *from;
    char *to;
    long long fromStride;
    long long toStride;
    u64 blockBytes;
    unsigned blocks;
    unsigned firstGroup;
};

// This thread's place among those that share a copy.
struct Share {
    u64 thread;
    u64 threads;
};

// Several loads go out before the first store, which hides the latency of memory and of the bus.
template <typename Word> __device__ void copyWords(const Word *from, Word *to, u64 words, Share share)
{
    const int BATCH = 4;
    u64 i = share.thread;
    for (; i + (BATCH - 1) * share.threads < words; i += BATCH * share.threads) {
        Word batch[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            batch[k] = LOAD(from + i + k * share.threads);
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            to[i + k * share.threads] = batch[k];
        }
    }
    for (; i < words; i += share.threads) {
        to[i] = LOAD(from + i);
    }
}

// Whole words in the middle, single bytes at the ragged ends.
template <typename Word> __device__ void copyBlock(const Copy &copy, Share share)
{
    u64 head = min(-(u64) copy.to % sizeof(Word), copy.blockBytes);
    u64 words = (copy.blockBytes - head) / sizeof(Word);
    u64 tail = head + words * sizeof(Word);
    copyWords((const Word *) (copy.from + head), (Word *) (copy.to + head), words, share);
    if (share.thread < head) {
        copy.to[share.thread] = LOAD(copy.from + share.thread);
    }
    if (tail + share.thread < copy.blockBytes) {
        copy.to[tail + share.thread] = LOAD(copy.from + tail + share.thread);
    }
}

template <typename Word> __device__ void copyBlocks(const Copy &copy, Share share)
{
    u64 wordsPerBlock = copy.blockBytes / sizeof(Word);
    for (u64 i = share.thread; i < wordsPerBlock * copy.blocks; i += share.threads) {
        long long block = i / wordsPerBlock;
        u64 word = i - block * wordsPerBlock;
        ((Word *) (copy.to + block * copy.toStride))[word] = LOAD((const Word *) (copy.from + block * copy.fromStride) + word);
    }
}

template <typename Word> __device__ void copyAs(const Copy &copy, Share share)
{
    if (copy.blocks == 1) {
        copyBlock<Word>(copy, share);
    } else {
        copyBlocks<Word>(copy, share);
    }
}

__device__ inline void copyWidest(const Copy &copy, Share share)
{
    u64 from = (u64) copy.from;
    u64 to = (u64) copy.to;
    u64 alignment = copy.blocks == 1 ? from ^ to : from | to | copy.fromStride | copy.toStride | copy.blockBytes;
    if (alignment % 16 == 0) {
        copyAs<uint4>(copy, share);
    } else if (alignment % 8 == 0) {
        copyAs<u64>(copy, share);
    } else if (alignment % 4 == 0) {
        copyAs<unsigned>(copy, share);
    } else {
        copyAs<char>(copy, share);
    }
}

// The copy of a table that this group works on, and this thread's share of it.
template <typename Entry> __device__ __forceinline__ unsigned findCopy(const Entry *copies, unsigned count, Share &share)
{
    unsigned mine = 0;
    unsigned next = count;
    while (next - mine > 1) {
        unsigned middle = (mine + next) / 2;
        if (copies[middle].firstGroup <= blockIdx.x) {
            mine = middle;
        } else {
            next = middle;
        }
    }
    u64 first = copies[mine].firstGroup;
    u64 groups = (next < count ? copies[next].firstGroup : gridDim.x) - first;
    share = {(blockIdx.x - first) * blockDim.x + threadIdx.x, groups * blockDim.x};
    return mine;
}
