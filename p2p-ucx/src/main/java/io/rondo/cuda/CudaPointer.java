package io.rondo.cuda;

/**
 * Device or pinned memory, named without JCuda.
 *
 * @param bytes how much of the allocation, from the address on, the pointer stands for
 * @param stream whose work must end before the memory is touched, or {@link Regions#NO_STREAM}
 */
public record CudaPointer(long address, long bytes, long stream) {}
