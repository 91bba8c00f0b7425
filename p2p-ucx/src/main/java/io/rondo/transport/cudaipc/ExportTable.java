package io.rondo.transport.cudaipc;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.Driver;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.os.Linux;
import org.jspecify.annotations.Nullable;

/**
 * The allocations that one rank has exported, in shared memory. The owner says how to map each and whether it may stay
 * mapped; the other ranks count their mappings. Either side can wake the other's cleanup thread. Any thread may call.
 */
final class ExportTable {
    static final int SLOTS = 1 << 16;

    // Within a slot.
    private static final int ID = 0;
    private static final int BASE = 8;
    private static final int KEPT = 16;
    private static final int MAPPINGS = 24;
    private static final int HANDLE = 64;
    private static final int SLOT_BYTES = HANDLE + Driver.HANDLE_BYTES;

    /** After the slots: whether some rank could not map memory by its descriptor. */
    private static final long REFUSED = (long) SLOTS * SLOT_BYTES;

    /** After that: whether some rank could not map memory for another reason. */
    private static final long UNMAPPABLE = REFUSED + Long.BYTES;

    /** After that, by a rank's index on the node: the pipe that its cleanup thread sleeps on, once it has one. */
    private static final long PIPES = UNMAPPABLE + Long.BYTES;

    private final SharedSegment segment;
    private final Memory words;

    /** Creates this rank's table, or opens another's if given its handle. */
    ExportTable(@Nullable FileHandle handle, int nodeSize) {
        long bytes = pipeOf(nodeSize);
        segment = handle == null ? SharedSegment.create(bytes) : SharedSegment.open(handle, bytes);
        words = segment.memory;
    }

    FileHandle handle() {
        return segment.handle;
    }

    void publish(int slot, Allocation allocation, byte[] handle) {
        HostCopy.copy(Memory.of(handle), 0, words, at(slot) + HANDLE, handle.length);
        words.putLong(at(slot) + BASE, allocation.base());
        words.putLong(at(slot) + ID, allocation.id());
    }

    long allocationId(int slot) {
        return words.getLong(at(slot) + ID);
    }

    /** The allocation's address in its owner's process. */
    long base(int slot) {
        return words.getLong(at(slot) + BASE);
    }

    byte[] ipcHandle(int slot) {
        byte[] handle = new byte[Driver.HANDLE_BYTES];
        HostCopy.copy(words, at(slot) + HANDLE, Memory.of(handle), 0, handle.length);
        return handle;
    }

    /** Whether mappings may outlast the copies that need them. */
    boolean isKept(int slot) {
        return words.getLong(at(slot) + KEPT) != 0;
    }

    void setKept(int slot, boolean kept) {
        words.putLong(at(slot) + KEPT, kept ? 1 : 0);
    }

    void countMappings(int slot, int change) {
        words.getAndAddLong(at(slot) + MAPPINGS, change);
    }

    /** Fences too, so that after {@link #setKept} either the owner sees a new mapping or its maker sees the flag. */
    boolean isMapped(int slot) {
        return words.getAndAddLong(at(slot) + MAPPINGS, 0) != 0;
    }

    void refuseDescriptors() {
        words.putLong(REFUSED, 1);
    }

    boolean areDescriptorsRefused() {
        return words.getLong(REFUSED) != 0;
    }

    void markUnmappable() {
        words.putLong(UNMAPPABLE, 1);
    }

    boolean isUnmappable() {
        return words.getLong(UNMAPPABLE) != 0;
    }

    /** Whether a rank has ever mapped one of the allocations. */
    boolean isEnrolled(int index) {
        return pipeHandle(index).inode() != 0;
    }

    void enrol(int index, FileHandle pipe) {
        pipe.write(words.asByteBuffer(pipeOf(index), FileHandle.BYTES));
    }

    void wake(int index) {
        FileHandle handle = pipeHandle(index);
        if (handle.inode() != 0) {
            try {
                int pipe = handle.open();
                Linux.signalPipe(pipe);
                Linux.close(pipe);
            } catch (RondoException finalized) {
                // That rank has nothing left to clean up.
            }
        }
    }

    void close() {
        segment.close();
    }

    private FileHandle pipeHandle(int index) {
        return FileHandle.read(words.asByteBuffer(pipeOf(index), FileHandle.BYTES));
    }

    private static long at(int slot) {
        return (long) slot * SLOT_BYTES;
    }

    private static long pipeOf(int index) {
        return PIPES + (long) index * FileHandle.BYTES;
    }
}
