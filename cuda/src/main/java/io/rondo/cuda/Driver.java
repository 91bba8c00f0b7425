package io.rondo.cuda;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * All that the library asks of CUDA. Contexts, streams, modules and kernels are the driver's own handles. Any thread may
 * call, and a method that is given a context leaves the thread's own as it was. A failure is a {@link RondoException}
 * unless a method says otherwise.
 */
public interface Driver {
    int HANDLE_BYTES = 64;

    /** From {@link #open}: an earlier mapping of the same addresses has not been closed yet. */
    long ALREADY_MAPPED = -208;

    /** The stream on which the "synchronous" copies of a context run. */
    long LEGACY_STREAM = 0;

    /** A service that stands in for the system's driver, as tests on a host without a GPU need. */
    interface Provider {
        Driver driver();
    }

    /** The system's driver, unless the class path provides another. Throws if there is none, or no GPU. */
    static Driver load() {
        return ServiceLoader.load(Provider.class, Driver.class.getClassLoader())
                .findFirst()
                .map(Provider::driver)
                .orElseGet(NativeDriver::new);
    }

    /** The visible GPUs, by ordinal. */
    List<Device> devices();

    /** Whether one GPU can reach the memory of another directly. */
    boolean reachesPeer(int ordinal, int peerOrdinal);

    /** The calling thread's context, or 0. */
    long currentContext();

    /** Makes a context current on the calling thread until {@link #popContext}. */
    void pushContext(long context);

    void popContext();

    /** The context that the CUDA runtime uses too. It is kept until the process ends. */
    long primaryContext(int ordinal);

    /** The {@link Allocation#id} at an address, or 0 if CUDA does not know it. Fast enough for every message. */
    long allocationId(long address);

    @Nullable
    Allocation describe(long address);

    /** Allocates device memory. */
    long allocate(long context, long bytes);

    /** Waits for all work in the context and blocks its launches meanwhile, as {@link #unregister} and {@link #close} do. */
    void free(long context, long address);

    /** Pins host memory, and returns the address at which kernels reach it. */
    long register(long context, Memory host);

    void unregister(long context, Memory host);

    /** Copies between any two addresses, after earlier work on the stream, and waits for the end. */
    void copy(long context, long stream, long from, long to, long bytes);

    /** Makes later "synchronous" copies into an allocation really finish before they return; false if it cannot. */
    boolean syncMemops(long context, long base);

    /** The handle by which another process opens an allocation; null if there is none. */
    byte @Nullable [] export(long context, long base);

    /** Maps another process's allocation. Returns its address here, or a negative number for {@link #explain}. */
    long open(long context, byte[] handle);

    /** Undoes {@link #open}. */
    void close(long context, long address);

    String explain(long failure);

    /** A stream that waits for no other, and goes before them. */
    long createStream(long context);

    void destroyStream(long context, long stream);

    /** Whether a stream has finished all its work. Throws if anything in its context has faulted. */
    boolean isIdle(long context, long stream);

    void synchronize(long context, long stream);

    /** Has a stream write a value once its earlier work is done. */
    void writeValue(long context, long stream, long address, int value);

    long loadModule(long context, byte[] ptx);

    void unloadModule(long context, long module);

    long kernel(long context, long module, String name);

    /** Starts a kernel of one argument, of which the first {@code words} are set. They are copied at once. */
    void launch(long context, long stream, long kernel, int groups, int threads, long[] argument, int words);
}
