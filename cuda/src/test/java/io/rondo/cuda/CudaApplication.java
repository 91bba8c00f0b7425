package io.rondo.cuda;

/**
 * What an application does with CUDA behind the library's back. A test that is written against this runs on the fake GPU
 * and on a real one.
 */
public interface CudaApplication {
    /** The ways to get memory that a GPU can reach. */
    enum Allocator {
        PLAIN,
        POOL,
        VIRTUAL,
        MANAGED,
        PINNED,
        EXPORTABLE_POOL,
        EXPORTABLE_VIRTUAL
    }

    Driver driver();

    /** Allocates in the given context, or for its device. */
    long allocate(long context, Allocator allocator, long bytes);

    void free(long context, Allocator allocator, long address);

    /** The memory that all processes together use on a context's GPU. */
    long usedBytes(long context);

    /** A context of the application's own on device 0, which is not made current. */
    long createContext();

    void destroyContext(long context);

    /** A "synchronous" cuMemset: it runs on the legacy stream, and may return before it has written. */
    void fill(long context, long address, byte value, long bytes);

    void fillAsync(long context, long stream, long address, byte value, long bytes);

    void copyAsync(long context, long stream, long from, long to, long bytes);

    /** Makes calls while a stream is being captured into a graph, which is then dropped. */
    void capture(long context, long stream, Runnable calls);

    /** Stops a stream until a word of pinned memory is no longer 0. */
    void hold(long context, long stream, long word);
}
