package io.rondo.cuda;

/**
 * Device or pinned memory, named without JCuda.
 *
 * @param address within an allocation; the memory begins {@code offset} bytes later, which may be the allocation's end
 * @param stream whose work must end before the memory is touched, or {@link PointerCache#NO_STREAM}
 */
public record CudaPointer(long address, long offset, long bytes, long stream) {}
