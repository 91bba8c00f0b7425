// Runs a table of copies in one launch. The table is the kernel's argument; io.rondo.cuda.CopyStream writes it.
#define LOAD(address) (*(address))
#include "copy.cuh"

template <int CAPACITY> struct Table {
    Completion completion;
    u64 count;
    Copy copies[CAPACITY];
};

template <int CAPACITY> __device__ __forceinline__ void run(const Table<CAPACITY> &table)
{
    Share share;
    Copy copy = table.copies[findCopy(table.copies, table.count, share)];
    copyWidest(copy, share);
    finish(table.completion);
}

// A small argument launches sooner.
extern "C" __global__ void copy_few(const Table<4> table)
{
    run(table);
}

// As many as fit into the 4 KiB that an argument may have.
extern "C" __global__ void copy_many(const Table<84> table)
{
    run(table);
}
