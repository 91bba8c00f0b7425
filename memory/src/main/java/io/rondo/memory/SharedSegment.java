package io.rondo.memory;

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

    private final boolean created;

    private SharedSegment(int fd, long bytes, FileHandle handle, boolean created) {
        long address = Linux.require(Linux.map(fd, bytes), "map " + bytes + " bytes of shared memory");
        this.memory = new Memory().wrapAddress(MemoryKind.NATIVE, address, bytes, null);
        this.handle = handle;
        this.created = created;
    }

    public static SharedSegment create(long bytes) {
        int fd = (int) Linux.require(Linux.createMemoryFile(bytes), "create " + bytes + " bytes of shared memory");
        return new SharedSegment(fd, bytes, FileHandle.of(fd), true);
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

    @Override
    public void close() {
        if (memory.size() > 0) {
            Linux.unmap(memory.address(), memory.size());
            memory.clear();
            if (created) {
                Linux.close(handle.fd());
            }
        }
    }
}
