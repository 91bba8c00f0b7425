// The kernels of enqueued calls, which run on the application's streams. io.rondo.cuda.StreamLaunches writes their
// arguments. They are launched before the call has been matched, so the rest comes from its ControlBlock.

// A kernel that spins begins before its sources are written, so it must use no cached line.
#define LOAD(address) __ldcv(address)
#include "copy.cuh"
#include "reduce.cuh"

// The gate of a rank that reads what this call stages.
struct Reader {
    u64 base;
    u64 gate; // its address, or 0 until that rank has matched the call
    u64 hasRead;
};

// Where some of the incoming data lies, once the gate is no longer 0.
struct Source {
    u64 gate;
    u64 address;
    u64 bytes;
};

// How many groups have come how far. Both are 0 between kernels.
struct Counters {
    unsigned ended;
    unsigned staged;
};

// With a source, `from` is an offset in it.
struct SourcedCopy : Copy {
    const volatile Source *source;
};

template <int CAPACITY> struct Exchange {
    Counters *counters;
    volatile u64 *delivered; // null unless this is the call's last kernel
    volatile u64 *eventWord;
    u64 eventValue;
    const volatile Reader *readers;
    unsigned readerCount;
    unsigned stagingGroups; // the event occurs when so many first groups have ended; 0 for never
    unsigned count;
    unsigned spins; // whether the stream has left waiting for the gates to this kernel
    SourcedCopy copies[CAPACITY];
};

// Waits for a source and for the staging, which may read what is about to be overwritten. Returns its bytes.
template <typename Table> __device__ __forceinline__ u64 awaitSource(const Table &table, SourcedCopy &copy)
{
    __shared__ u64 address, bytes;
    if (threadIdx.x == 0) {
        while (table.spins && copy.source->gate == 0) {
        }
        address = copy.source->address;
        bytes = copy.source->bytes;
        while (table.spins && *(volatile unsigned *) &table.counters->staged < table.stagingGroups) {
        }
    }
    __syncthreads();
    u64 offset = (u64) copy.from;
    copy.from += address;
    return bytes > offset ? bytes - offset : 0;
}

// A message may be shorter than its buffer, and end within a block.
__device__ inline void copyUpTo(Copy copy, u64 bytes, Share share)
{
    unsigned blocks = copy.blocks;
    if (bytes < copy.blockBytes) {
        copy.blocks = 0;
    } else if (blocks > 1 && copy.fromStride > 0) {
        copy.blocks = min((u64) blocks, (bytes - copy.blockBytes) / copy.fromStride + 1);
    }
#pragma unroll 1
    for (int part = 0; part < 2; part++) {
        if (copy.blocks > 0 && copy.blockBytes > 0) {
            copyWidest(copy, share);
        }
        u64 skipped = copy.blocks * copy.fromStride;
        copy.blockBytes = copy.blocks < blocks && bytes > skipped ? bytes - skipped : 0;
        copy.from += skipped;
        copy.to += copy.blocks * copy.toStride;
        copy.blocks = 1;
    }
}

// Opens the gates of the readers that are known by now. The hosts of the others do so when they see the event.
template <typename Table> __device__ __forceinline__ void announceStaged(const Table &table)
{
    __shared__ bool last;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicAdd(&table.counters->staged, 1) == table.stagingGroups - 1;
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; last && (i == 0 || i < table.readerCount); i += blockDim.x) {
        u64 gate = i < table.readerCount ? table.readers[i].gate : 0;
        __threadfence_system();
        if (gate != 0) {
            *(volatile u64 *) gate = 1;
        }
    }
    __syncthreads();
    if (last && threadIdx.x == 0) {
        *table.eventWord = table.eventValue;
    }
}

template <typename Table> __device__ __forceinline__ void exchange(const Table &table)
{
    Share share;
    SourcedCopy copy = table.copies[findCopy(table.copies, table.count, share)];
    u64 bytes = copy.source == nullptr ? ~0ull : awaitSource(table, copy);
    copyUpTo(copy, bytes, share);
    __syncthreads();
    if (blockIdx.x < table.stagingGroups) {
        announceStaged(table);
    }
    // The host takes `delivered` only to mean that the sources have been read, so no fence need delay the end.
    if (threadIdx.x == 0 && (gridDim.x == 1 || atomicInc(&table.counters->ended, gridDim.x - 1) == gridDim.x - 1)) {
        table.counters->staged = 0;
        if (table.delivered != nullptr) {
            *table.delivered = 1;
        }
    }
}

extern "C" __global__ void exchange_few(const Exchange<6> table)
{
    exchange(table);
}

extern "C" __global__ void exchange_many(const Exchange<72> table)
{
    exchange(table);
}

// The argument's first operand is the address of its sources. Those that have bytes count: all, the first, or none.
extern "C" __global__ void reduce_sources(const Reduction argument)
{
    __shared__ Reduction table;
    const volatile Source *sources = (const volatile Source *) argument.sources[0];
    bool present = threadIdx.x < argument.sourceCount && sources[threadIdx.x].bytes > 0;
    if (threadIdx.x < argument.sourceCount) {
        table.sources[threadIdx.x] = sources[present ? threadIdx.x : 0].address;
    }
    int count = __syncthreads_count(present);
    if (threadIdx.x == 0) {
        table.completion = argument.completion;
        table.from = 0;
        table.to = count > 0 ? argument.to : 0;
        table.op = argument.op;
        table.type = argument.type;
        table.sourceCount = count;
        table.targetCount = 1;
        table.targets[0] = argument.targets[0];
    }
    __syncthreads();
    reduceAll(table);
}
