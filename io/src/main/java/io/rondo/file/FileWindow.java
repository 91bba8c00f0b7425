package io.rondo.file;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;

/**
 * Part of a file, in the memory of an aggregator. A bit for each byte marks what has been filled, so that the gaps, which
 * may belong to other writers, are never written. Several processes may fill one window at a time.
 */
final class FileWindow {
    private static final int CACHE_LINE = 64;

    final Memory bytes;

    private final Memory marks;

    /** Lays a window out in native memory of {@link #roomFor} its size. Its marks are undefined until {@link #clear}. */
    FileWindow(Memory room, int size) {
        bytes = room.slice(0, size);
        marks = room.slice(padded(size), room.size() - padded(size));
    }

    static long roomFor(int size) {
        return padded(size) + padded(size / Byte.SIZE + 1);
    }

    /** Marks equally spaced blocks, which must lie in the window. */
    void mark(int offset, int stride, int blockBytes, int blocks) {
        mark(marks.address(), offset, stride, blockBytes, blocks);
    }

    void clear() {
        clear(marks.address(), marks.size());
    }

    /** Writes each stretch that is marked, and clears the marks. The window begins at the given offset of the file. */
    void writeTo(PosixFile file, long offset) {
        int size = (int) bytes.size();
        Memory stretch = new Memory();
        for (int from = find(marks.address(), 0, size, true), to;
                from < size;
                from = find(marks.address(), to, size, true)) {
            to = find(marks.address(), from, size, false);
            file.write(offset + from, stretch.wrap(bytes, from, to - from));
        }
        clear();
    }

    /** Reads the part of the window between two offsets of the file, if it has any. */
    void readFrom(PosixFile file, long offset, long low, long high) {
        long from = Math.max(low, offset);
        long to = Math.min(high, offset + bytes.size());
        if (from < to && file.read(from, bytes.slice(from - offset, to - from)) < to - from) {
            throw ErrorClass.IO.error("it ends before byte %d, but was longer when the read began", to);
        }
    }

    private static long padded(long size) {
        return (size + CACHE_LINE - 1) & -CACHE_LINE;
    }

    private static native void mark(long marks, int offset, int stride, int blockBytes, int blocks);

    private static native void clear(long marks, long bytes);

    /** The first bit from {@code from} on that has the value; {@code size} if there is none. */
    private static native int find(long marks, int from, int size, boolean value);
}
