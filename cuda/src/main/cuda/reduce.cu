// The reduction of a call that is not enqueued.
#include "reduce.cuh"

extern "C" __global__ void reduce(const Reduction table)
{
    reduceAll(table);
}
