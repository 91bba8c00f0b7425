package io.rondo.bench.buffer;

import java.nio.ByteBuffer;

/** One message buffer. The chunks that fill and read it are direct, in native order, and used from 0 to their limit. */
public interface Storage {
    /** What to pass to package {@code mpi}. */
    Object handle();

    void write(long offset, ByteBuffer chunk);

    void read(long offset, ByteBuffer chunk);
}
