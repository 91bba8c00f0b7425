package io.rondo.transport.cudaipc;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Driver;
import io.rondo.memory.Memory;
import io.rondo.os.FileHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A place in one rank's GPU memory, in the form in which it travels to other ranks. */
final class IpcKey {
    private static final int RANK = 0;
    private static final int MAPPABLE = 4;
    private static final int ALLOCATION_ID = 8;
    private static final int BASE = 16;
    private static final int ALLOCATION_SIZE = 24;
    private static final int OFFSET = 32;
    private static final int CONTEXT = 40;
    private static final int GATE = 48;
    private static final int SIGNALS = 56;
    private static final int HANDLE = SIGNALS + FileHandle.BYTES;
    static final int BYTES = HANDLE + Driver.HANDLE_BYTES;

    private final byte[] bytes = new byte[BYTES];
    private final ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());

    /** Names the start of one of this rank's spans. */
    IpcKey describe(int rank, Memory span) {
        DeviceRegion region = DeviceRegion.of(span);
        Allocation allocation = region.allocation();
        byte[] handle = region.handle();
        fields.putInt(RANK, rank)
                .putInt(MAPPABLE, handle == null ? 0 : 1)
                .putLong(ALLOCATION_ID, allocation.id())
                .putLong(BASE, allocation.base())
                .putLong(ALLOCATION_SIZE, allocation.size())
                .putLong(OFFSET, span.address() - allocation.base())
                .putLong(CONTEXT, region.gpu().context())
                .putLong(GATE, region.gate());
        region.gpu().signals().handle().write(fields.position(SIGNALS));
        if (handle != null) {
            System.arraycopy(handle, 0, bytes, HANDLE, Driver.HANDLE_BYTES);
        }
        return this;
    }

    /** Names a place some bytes after the one that a peer's key names. */
    IpcKey copy(byte[] key, long skipped) {
        System.arraycopy(key, 0, bytes, 0, BYTES);
        fields.putLong(OFFSET, offset() + skipped);
        return this;
    }

    byte[] bytes() {
        return bytes;
    }

    int rank() {
        return fields.getInt(RANK);
    }

    /** Whether a process other than the owner's can use the key. */
    boolean isMappable() {
        return fields.getInt(MAPPABLE) != 0;
    }

    long allocationId() {
        return fields.getLong(ALLOCATION_ID);
    }

    /** The allocation's address in its owner's process. */
    long base() {
        return fields.getLong(BASE);
    }

    long allocationSize() {
        return fields.getLong(ALLOCATION_SIZE);
    }

    long offset() {
        return fields.getLong(OFFSET);
    }

    /** The place in its owner's process. */
    long address() {
        return base() + offset();
    }

    long context() {
        return fields.getLong(CONTEXT);
    }

    /** The gate that must open before the memory is touched, or 0. */
    long gate() {
        return fields.getLong(GATE);
    }

    /** Where to see the gate, and the tickets of its context. */
    FileHandle signals() {
        return FileHandle.read(fields.position(SIGNALS));
    }

    byte[] handle() {
        return Arrays.copyOfRange(bytes, HANDLE, BYTES);
    }
}
