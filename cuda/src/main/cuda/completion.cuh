// How every kernel of the library announces its end. Mirrored by io.rondo.cuda.CopyStream.
#pragma once

typedef unsigned long long u64;

// The first field of a kernel's one argument.
struct Completion {
    unsigned *finishedGroups; // on the device; 0 between kernels
    volatile u64 *word;       // in host memory that every rank of the node can read
    u64 launchNumber;
};

// Every thread calls this last. Whoever then sees the launch number in the word also sees all that the kernel wrote.
__device__ inline void finish(const Completion &completion)
{
    __syncthreads();
    if (threadIdx.x != 0) {
        return;
    }
    if (gridDim.x > 1) {
        __threadfence();
        if (atomicInc(completion.finishedGroups, gridDim.x - 1) != gridDim.x - 1) {
            return;
        }
    }
    __threadfence_system();
    *completion.word = completion.launchNumber;
}
