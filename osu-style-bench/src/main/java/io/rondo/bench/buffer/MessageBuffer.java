package io.rondo.bench.buffer;

import java.nio.ByteBuffer;

/** One message buffer. The chunks that fill and read it are direct, in native order, and used from 0 to their limit. */
public interface MessageBuffer {
    /** What to pass to package {@code mpi}. */
    Object handle();

    void write(long offset, ByteBuffer chunk);

    void read(long offset, ByteBuffer chunk);

    /** A buffer that can write and check whole words where they lie. */
    interface SelfChecking extends MessageBuffer {
        void fill(long offset, long bytes, TestPattern pattern);

        long countWrong(long offset, long bytes, TestPattern pattern, ElementType type);
    }
}
