// The kernels of enqueued calls, which run on the application's streams. io.rondo.cuda.StreamLaunches writes their
// arguments. They are launched before the call has been matched, so the rest comes from its ControlBlock.

// A kernel that spins begins before its sources are written, so it must use no cached line.
#define LOAD(address) __ldcv(address)
#include "copy.cuh"
#include "reduce.cuh"

// The GPU reads a line of host memory for one thread at a time, a microsecond each. So each entry has its own.
const int LINE_BYTES = 128;

// The gate of a rank that reads what this call stages.
struct __align__(LINE_BYTES) Reader {
    u64 base;
    u64 gate; // its address, or 0 until that rank has matched the call
    u64 hasRead;
};

// Where some of the incoming data lies, once the gate is no longer 0.
struct __align__(LINE_BYTES) Source {
    u64 address;
    u64 bytes;
    u64 gate;
};

// What the GPU keeps in its own memory for each line of a control block.
struct Shadow {
    // For the first line: how many groups have come how far. Both are 0 between kernels.
    unsigned ended;
    unsigned staged;
    // For a source: twice the serial number of the last call that began to fetch it, plus one if it is here.
    u64 state;
    u64 address;
    u64 bytes;
};

// With a source, `from` is an offset in it.
struct SourcedCopy : Copy {
    long long source; // negative for none
};

template <int CAPACITY> struct Exchange {
    Shadow *shadows;
    u64 serial;
    volatile u64 *delivered; // null unless this is the call's last kernel
    volatile u64 *eventWord;
    u64 eventValue;
    const volatile Reader *readers; // followed by the sources
    unsigned readerCount;
    unsigned stagingGroups; // the event occurs when so many first groups have ended; 0 for never
    unsigned count;
    unsigned spins; // whether the stream has left waiting for the gates to this kernel
    SourcedCopy copies[CAPACITY];
};

// Returns a source's address and bytes. Only the first thread to ask reads them from the host.
__device__ inline ulonglong2 fetch(const volatile Source *source, Shadow *shadow, u64 serial, bool spins)
{
    volatile Shadow *kept = shadow;
    if (atomicMax(&shadow->state, 2 * serial) >= 2 * serial) {
        while (kept->state == 2 * serial) {
        }
        __threadfence();
        return {kept->address, kept->bytes};
    }
    // The bytes are written after the address, so once there are any, only the gate is left to read.
    ulonglong2 found = {};
    for (bool open = !spins, known = false; !known;) {
        known = open;
        asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(found.x), "=l"(found.y) : "l"(source) : "memory");
        while (!open && found.y > 0) {
            known = open = source->gate != 0;
        }
        open = open || source->gate != 0;
    }
    kept->address = found.x;
    kept->bytes = found.y;
    __threadfence();
    kept->state = 2 * serial + 1;
    return found;
}

// Waits for a source and for the staging, which may read what is about to be overwritten. Returns its bytes.
template <typename Table> __device__ __forceinline__ u64 awaitSource(const Table &table, SourcedCopy &copy)
{
    __shared__ u64 address, bytes;
    if (threadIdx.x == 0) {
        u64 line = table.readerCount + copy.source;
        const volatile Source *source = (const volatile Source *) (table.readers + line);
        ulonglong2 found = fetch(source, table.shadows + 1 + line, table.serial, table.spins);
        address = found.x;
        bytes = found.y;
        while (table.spins && *(volatile unsigned *) &table.shadows->staged < table.stagingGroups) {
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
template <typename Table> __device__ __forceinline__ void announceStaged(const Table &table, u64 earlyGate)
{
    __shared__ bool last;
    if (threadIdx.x == 0) {
        if (table.stagingGroups > 1) {
            __threadfence();
        }
        last = atomicAdd(&table.shadows->staged, 1) == table.stagingGroups - 1;
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; last && (i == 0 || i < table.readerCount); i += blockDim.x) {
        u64 gate = i == threadIdx.x && earlyGate != 0 ? earlyGate : i < table.readerCount ? table.readers[i].gate : 0;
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
    // In a short call the copy hides this read from the host.
    bool readsEarly = blockIdx.x < table.stagingGroups && table.stagingGroups <= 2 && threadIdx.x < table.readerCount;
    u64 earlyGate = readsEarly ? table.readers[threadIdx.x].gate : 0;
    Share share;
    SourcedCopy copy = table.copies[findCopy(table.copies, table.count, share)];
    u64 bytes = copy.source < 0 ? ~0ull : awaitSource(table, copy);
    copyUpTo(copy, bytes, share);
    __syncthreads();
    if (blockIdx.x < table.stagingGroups) {
        announceStaged(table, earlyGate);
    }
    // The host takes `delivered` only to mean that the sources have been read, so no fence need delay the end.
    if (threadIdx.x == 0 && (gridDim.x == 1 || atomicInc(&table.shadows->ended, gridDim.x - 1) == gridDim.x - 1)) {
        table.shadows->staged = 0;
        if (table.delivered != nullptr) {
            *table.delivered = 1;
        }
    }
}

extern "C" __global__ void exchange_few(const Exchange<6> table)
{
    exchange(table);
}

extern "C" __global__ void exchange_many(const Exchange<71> table)
{
    exchange(table);
}

// In place of operands the argument has the sources, their shadows and the serial number. Those that have bytes count:
// all, the first, or none.
extern "C" __global__ void reduce_sources(const Reduction argument)
{
    __shared__ Reduction table;
    // One thread of each warp, since those of one warp cannot wait for each other on every GPU.
    for (int i = threadIdx.x / warpSize; threadIdx.x % warpSize == 0 && i < argument.sourceCount; i += blockDim.x / warpSize) {
        const volatile Source *source = (const volatile Source *) argument.sources[0] + i;
        ulonglong2 found = fetch(source, (Shadow *) argument.sources[1] + i, argument.sources[2], false);
        table.sources[i] = found.y > 0 ? found.x : 0;
    }
    __syncthreads();
    bool present = threadIdx.x < argument.sourceCount && table.sources[threadIdx.x] != 0;
    int count = __syncthreads_count(present);
    if (threadIdx.x == 0) {
        table.completion = argument.completion;
        table.sources[1] = table.sources[count > 1]; // It is loaded even if it does not count.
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
