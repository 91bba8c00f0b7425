package io.rondo.memory;

import io.rondo.diagnostics.RondoException;
import io.rondo.os.FileHandle;
import io.rondo.os.Linux;

/**
 * Memory that ranks of one node map together. It starts as zeros, takes room only where it is touched, and vanishes
 * with the last process that maps it, however that ends.
 */
public final class SharedSegment implements AutoCloseable {
    public final Memory memory;
    /** What another rank needs to open this segment. */
    public final FileHandle handle;

    /** Whether this is the creator, and others can still open the segment. */
    private boolean holdsFile;

    private SharedSegment(int fd, long bytes, FileHandle handle, boolean holdsFile) {
        long address = Linux.require(Linux.map(fd, bytes), "map " + bytes + " bytes of shared memory");
        this.memory = new Memory().wrapAddress(MemoryKind.NATIVE, address, bytes, null);
        this.handle = handle;
        this.holdsFile = holdsFile;
    }

    public static SharedSegment create(long bytes) {
        int fd = (int) Linux.require(Linux.createMemoryFile(bytes), "create " + bytes + " bytes of shared memory");
        try {
            return new SharedSegment(fd, bytes, FileHandle.of(fd), true);
        } catch (RondoException e) {
            Linux.close(fd);
            throw e;
        }
    }

    /** Maps the first {@code bytes} of a segment that its creator has not closed yet. */
    public static SharedSegment open(FileHandle handle, long bytes) {
        int fd = handle.open();
        try {
            return new SharedSegment(fd, bytes, handle, false);
        } finally {
            Linux.close(fd);
        }
    }

    /** Lets no further rank open the segment, which saves its creator a descriptor. */
    public void closeFile() {
        if (holdsFile) {
            holdsFile = false;
            Linux.close(handle.fd());
        }
    }

    /** Gives this process's share in the memory up. Until {@link #close} its addresses stay valid, and hold private zeros. */
    public void discard() {
        Linux.mapZeros(memory.address(), memory.size());
    }

    @Override
    public void close() {
        if (memory.size() > 0) {
            Linux.unmap(memory.address(), memory.size());
            memory.clear();
            closeFile();
        }
    }
}
