package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A place in one rank's GPU memory, or in shared host memory, as it is named to other ranks. */
final class IpcKey {
    static final int BYTES = 64;

    /** In place of a slot: only the owner can use the key. */
    static final int NOT_EXPORTED = -1;

    /** In place of a slot: the place is {@link #address} bytes into the segment {@link #file}, of {@link #id} bytes. */
    static final int HOST = -2;

    int rank;

    /** Where the allocation is in its owner's {@link ExportTable}. */
    int slot;

    /** The allocation's. */
    long id;

    // In the owner's process.
    long address;
    long context;

    // These must occur before the memory is touched. The file holds their context's flags.
    long firstUseEvent;
    long streamEvent;

    long inode;
    private long processAndDescriptor;

    // These do not travel: they say where a MappingCache has found the place.
    long mappedAddress;
    MappingCache.@Nullable Mapping mapping;

    /** Names all but the slot. */
    IpcKey describe(int owner, DeviceRegion region, long place) {
        id = region.allocation().id();
        context = region.gpu().context();
        firstUseEvent = region.firstUseEvent();
        streamEvent = region.streamEvent();
        return locate(owner, region.gpu().flags().handle(), place);
    }

    IpcKey describeHost(int owner, SharedSegment segment, long offset) {
        slot = HOST;
        id = segment.memory().size();
        return locate(owner, segment.handle(), offset);
    }

    /** Whether a process other than the owner's can use the key. */
    boolean isShared() {
        return slot != NOT_EXPORTED;
    }

    FileHandle file() {
        return new FileHandle((int) (processAndDescriptor >>> Integer.SIZE), (int) processAndDescriptor, inode);
    }

    void write(ByteBuffer to, int at) {
        to.putLong(at, (long) slot << Integer.SIZE | rank)
                .putLong(at + 8, id)
                .putLong(at + 16, address)
                .putLong(at + 24, context)
                .putLong(at + 32, firstUseEvent)
                .putLong(at + 40, streamEvent)
                .putLong(at + 48, inode)
                .putLong(at + 56, processAndDescriptor);
    }

    IpcKey read(byte[] encoded) {
        return read(ByteBuffer.wrap(encoded).order(ByteOrder.nativeOrder()), 0);
    }

    IpcKey read(ByteBuffer from, int at) {
        long slotAndRank = from.getLong(at);
        slot = (int) (slotAndRank >> Integer.SIZE);
        rank = (int) slotAndRank;
        id = from.getLong(at + 8);
        address = from.getLong(at + 16);
        context = from.getLong(at + 24);
        firstUseEvent = from.getLong(at + 32);
        streamEvent = from.getLong(at + 40);
        inode = from.getLong(at + 48);
        processAndDescriptor = from.getLong(at + 56);
        return this;
    }

    private IpcKey locate(int owner, FileHandle file, long place) {
        rank = owner;
        address = place;
        inode = file.inode();
        processAndDescriptor = (long) file.pid() << Integer.SIZE | file.fd();
        return this;
    }
}
