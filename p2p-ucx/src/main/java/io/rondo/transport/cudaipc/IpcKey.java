package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A place in one rank's GPU memory, or in shared host memory, as it is named to other ranks. */
final class IpcKey {
    static final int WORDS = 8;
    static final int BYTES = WORDS * Long.BYTES;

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

    private final long[] words = new long[WORDS];

    /** The key that {@link #write} has left in shared memory. */
    static IpcKey readFrom(Memory shared, long offset) {
        IpcKey key = new IpcKey();
        shared.getLongs(offset, key.words, WORDS);
        key.read(key.words, 0);
        return key;
    }

    /** Names all but the slot. */
    void describe(int owner, DeviceRegion region, long place) {
        GpuContext gpu = region.gpu();
        id = region.allocation().id();
        context = gpu.context;
        firstUseEvent = region.firstUseEvent();
        streamEvent = region.streamEvent();
        locate(owner, gpu.flags.handle(), place);
    }

    void describeHost(int owner, SharedSegment segment, long offset) {
        slot = HOST;
        id = segment.memory.size();
        locate(owner, segment.handle, offset);
    }

    FileHandle file() {
        return new FileHandle((int) (processAndDescriptor >>> Integer.SIZE), (int) processAndDescriptor, inode);
    }

    void encode(byte[] to) {
        write(words, 0);
        ByteBuffer bytes = ByteBuffer.wrap(to);
        for (int i = 0; i < WORDS; i++) {
            bytes.putLong(i * Long.BYTES, words[i]);
        }
    }

    void decode(byte[] from) {
        ByteBuffer bytes = ByteBuffer.wrap(from);
        for (int i = 0; i < WORDS; i++) {
            words[i] = bytes.getLong(i * Long.BYTES);
        }
        read(words, 0);
    }

    void write(long[] to, int at) {
        to[at] = (long) slot << Integer.SIZE | rank;
        to[at + 1] = id;
        to[at + 2] = address;
        to[at + 3] = context;
        to[at + 4] = firstUseEvent;
        to[at + 5] = streamEvent;
        to[at + 6] = inode;
        to[at + 7] = processAndDescriptor;
    }

    void read(long[] from, int at) {
        slot = (int) (from[at] >> Integer.SIZE);
        rank = (int) from[at];
        id = from[at + 1];
        address = from[at + 2];
        context = from[at + 3];
        firstUseEvent = from[at + 4];
        streamEvent = from[at + 5];
        inode = from[at + 6];
        processAndDescriptor = from[at + 7];
    }

    private void locate(int owner, FileHandle file, long place) {
        rank = owner;
        address = place;
        inode = file.inode();
        processAndDescriptor = (long) file.pid() << Integer.SIZE | file.fd();
    }
}
