package io.rondo.transport.cudaipc;

import io.rondo.cuda.Arena;
import io.rondo.cuda.ControlBlock;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.StreamLaunches;
import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The GPU's side of a call that is enqueued on a stream. The stream copies the outgoing data to staging memory, waits at a
 * gate for each <em>source</em> of incoming data, and copies from the sources to the program's buffers. Meanwhile the host
 * runs the ordinary operation on the staging memory, ahead of the stream, and so finds out where the sources are.
 *
 * <p>If a source is what another rank of the node stages, that rank's kernel opens the gate and no host takes part. For any
 * other the host does, once the data has landed in staging memory of ours. Either way this rank asks nothing further
 * of CUDA. That matters, since CUDA can queue a launch behind a waiting stream, after it has loaded a kernel or when it runs out
 * of hardware queues, and answers few calls while the program frees memory. The exceptions are a call that finds no staging
 * memory, and staging memory on the GPU that a peer does not map. The {@link LaunchWatch} guards those.
 */
public final class EnqueuedCall {
    /** In place of a reader's entry: the other rank has staged nothing on its GPU. */
    public static final long NO_ENTRY = 0;

    /** Likewise, but its stream waits until the message has been received. */
    public static final long UNSTAGED = 1;

    private final ApplicationStream stream;
    private final NodePeers peers;
    private final ControlBlock control;
    private final StreamLaunches launches;
    private final LaunchWatch watch;
    private final Source[] sources;
    private final BitSet awaitedReaders = new BitSet(0);

    /** By their indexes on the node; see {@link ControlSegment}. */
    private final BitSet blindTo = new BitSet(0);

    private final @Nullable Memory gpuBlock;
    private final @Nullable Memory hostBlock;
    private long gpuUsed;
    private long hostUsed;

    private int holds;
    private volatile boolean hasExitGate;
    private boolean delivered;
    private boolean declined;

    private static final class Source {
        /** The other rank's memory, if it has been mapped. */
        @Nullable
        IpcKey key;

        long entry;
        boolean connected;
        boolean open;

        @Nullable
        Completion whenRead;

        @Nullable
        Memory landing;
    }

    EnqueuedCall(
            ApplicationStream stream,
            ControlBlock control,
            int sourceCount,
            @Nullable Memory gpuBlock,
            @Nullable Memory hostBlock) {
        this.stream = stream;
        this.peers = stream.ipc.peers;
        this.control = control;
        this.gpuBlock = gpuBlock;
        this.hostBlock = hostBlock;
        launches = new StreamLaunches(stream.resources, stream.handle, control);
        sources = new Source[sourceCount];
        for (int i = 0; i < sourceCount; i++) {
            sources[i] = new Source();
        }
        watch = Objects.requireNonNull(stream.ipc.launchWatch);
        watch.calls.add(this);
    }

    /** How much of what the call reserves {@link #takeStaging} uses for so many bytes. */
    public static long roomFor(long bytes) {
        return (bytes + ControlBlock.PAGE_BYTES - 1) & -ControlBlock.PAGE_BYTES;
    }

    // What the stream is to do. All that is staged comes before all that is delivered.

    /** The next of the reserved bytes; null if the call has to do without. */
    public @Nullable Memory takeStaging(long bytes, boolean onGpu) {
        Memory block = onGpu ? gpuBlock : hostBlock;
        if (block == null) {
            return null;
        }
        Memory span = block.slice(onGpu ? gpuUsed : hostUsed, bytes);
        gpuUsed += onGpu ? roomFor(bytes) : 0;
        hostUsed += onGpu ? 0 : roomFor(bytes);
        return span;
    }

    /** Has the stream pack a payload into staging memory, which then waits for that. */
    public void stage(Payload data, Memory staging) {
        long base = stream.resources.addressOf(staging);
        long origin = data.memory.address();
        if (data.isContiguous()) {
            launches.stage(origin + data.start(), 0, base, 0, data.bytes(), 1);
        } else {
            data.pack(
                    0,
                    staging,
                    0,
                    data.bytes(),
                    (from, at, stride, to, packedAt, packedStride, bytes, blocks) ->
                            launches.stage(origin + at, stride, base + packedAt, packedStride, bytes, blocks));
        }
        tie(staging);
    }

    /** Has a span wait until the stream has got to this call and has staged its data. */
    public void tie(Memory span) {
        stream.resources.tie(span, launches.event);
    }

    /** Lets the kernel open the gate of a rank of the node, if that has enqueued calls too. Returns the rank's entry. */
    public long addReader(int reader, int worldRank) {
        control.setReaderBase(reader, stream.cache.controlSegmentOf(peers.ofRank(worldRank)));
        return ControlBlock.entryOf(control.firstReaderEntry(), reader);
    }

    /** Where the entry of reader 0 lies in this rank's segment of control blocks. */
    public long firstReaderEntry() {
        return control.firstReaderEntry();
    }

    /** Maps the staging memory of a rank that a source may come from. */
    public void expect(int worldRank) {
        NodePeers.Peer peer = stream.ipc.serves(worldRank) ? peers.ofRank(worldRank) : null;
        if (peer == null || blindTo.get(peer.index)) {
            return;
        } else if (peer.staging() == null) {
            // That rank looks at the count after it has made its segment, so one of us sees the other.
            blindTo.set(peer.index);
            stream.segment.countBlindCalls(peer.index, 1);
        }
        IpcKey staging = peer.staging();
        if (staging != null && stream.cache.acquire(staging)) {
            stream.cache.release(staging);
        }
    }

    /** Has the stream fill a payload from a source that holds its packed form. */
    public void deliver(int source, Payload into) {
        long origin = into.memory.address();
        if (into.isContiguous()) {
            launches.deliver(source, 0, 0, origin + into.start(), 0, into.bytes(), 1);
        } else {
            into.unpack(
                    0,
                    placeholder(into),
                    0,
                    into.bytes(),
                    (from, packedAt, packedStride, to, at, stride, bytes, blocks) ->
                            launches.deliver(source, packedAt, packedStride, origin + at, stride, bytes, blocks));
        }
    }

    /** As {@link #deliver}, from a source that has the same gaps, and the first element's origin at an offset. */
    public void deliverInLayout(int source, Payload into, long offset) {
        long origin = into.memory.address();
        long shift = offset - into.offset();
        into.unpack(
                0,
                placeholder(into),
                0,
                into.bytes(),
                (from, packedAt, packedStride, to, at, stride, bytes, blocks) ->
                        launches.deliver(source, at + shift, stride, origin + at, stride, bytes, blocks));
    }

    /** Has the stream fill a contiguous payload with the reduction of the sources, of which there are at most 32. */
    public void deliverReduced(int operator, int type, Payload into) {
        launches.reduce(operator, type, into.memory.address() + into.start(), into.bytes());
    }

    /** Keeps the stream from leaving the call until a matching {@link #letGo}. */
    public void hold() {
        holds++;
        hasExitGate = true;
        launches.addExitGate();
    }

    /** As {@link StreamLaunches#submit}. */
    public void submit() {
        launches.submit();
    }

    // What the host finds out.

    public void letGo() {
        if (--holds == 0) {
            control.openExitGate();
        }
    }

    /** Notes that the ranks of a collective will not work on each other's staging memory, so each must copy its own. */
    public void decline() {
        declined = true;
    }

    public boolean isDeclined() {
        return declined;
    }

    public boolean isStaged() {
        return stream.gpu.flags.hasOccurred(launches.event);
    }

    /** Maps what a key of a message names, for {@link #connect}; false if it cannot. */
    public boolean map(int source, byte[] key) {
        IpcKey decoded = new IpcKey();
        decoded.decode(key);
        return map(source, decoded);
    }

    /** The same for a key that {@link PeerBuffers} has published. */
    public boolean map(int source, Memory published, long offset) {
        return map(source, IpcKey.readFrom(published, offset));
    }

    /**
     * Has the stream read so many bytes of what was mapped, from an offset on, as soon as they are written.
     *
     * @param entry ours among the other rank's readers, or {@link #NO_ENTRY} or {@link #UNSTAGED}
     * @param whenRead null if that rank learns of it through the entry
     */
    public void connect(int source, long entry, long offset, long bytes, @Nullable Completion whenRead) {
        Source from = sources[source];
        IpcKey key = Objects.requireNonNull(from.key);
        from.entry = entry;
        from.connected = true;
        from.whenRead = whenRead;
        control.setSource(source, key.mappedAddress + offset, bytes);
        if (entry != NO_ENTRY && entry != UNSTAGED) {
            control.leaveGateTo(source, peers.ofRank(key.rank).controlSegment(), entry);
        }
        openIfWritten(source);
    }

    public boolean isConnected(int source) {
        return sources[source].connected;
    }

    /** Keeps the staging memory until a reader says through its entry that it has read it. */
    public void awaitReader(int reader) {
        awaitedReaders.set(reader);
    }

    /** Staging memory for a source, on the GPU if that is wanted and has room; null if neither place has. */
    public @Nullable Memory takeLanding(int source, long bytes, boolean onGpu) {
        Arena arena = onGpu ? stream.resources.onGpu : stream.resources.onHost;
        sources[source].landing = arena == null ? null : arena.take(bytes);
        return sources[source].landing;
    }

    /** Lets the stream take a source from staging memory of ours; nothing, if there is none. */
    public void open(int source, @Nullable Memory staging) {
        if (staging != null) {
            control.setSource(source, stream.resources.addressOf(staging), staging.size());
        }
        control.openGate(source);
    }

    /** Returns whether the stream has passed the call. */
    public boolean poll() {
        if (!delivered && control.isDelivered()) {
            delivered = true;
            for (Source source : sources) {
                release(source);
            }
            for (int index = -1; (index = blindTo.nextSetBit(index + 1)) >= 0; ) {
                stream.segment.countBlindCalls(index, -1);
            }
        }
        for (int source = 0; !delivered && source < sources.length; source++) {
            openIfWritten(source);
        }
        boolean passed = delivered && (!hasExitGate || control.hasExited());
        if (passed) {
            watch.calls.remove(this);
        }
        return passed;
    }

    /** Ends the call, once the stream has passed it and its operations are done. */
    public void close() {
        if (!giveBackIfRead()) {
            stream.segment.unread.add(this);
        }
    }

    GpuContext gpu() {
        return stream.gpu;
    }

    /** Whether the stream has got to the call and not past it. Any thread may ask. */
    boolean isWaiting() {
        return isStaged() && !(hasExitGate ? control.hasExited() : control.isDelivered());
    }

    boolean giveBackIfRead() {
        for (int reader; (reader = awaitedReaders.nextSetBit(0)) >= 0; awaitedReaders.clear(reader)) {
            if (!control.hasRead(reader)) {
                return false;
            }
        }
        stream.giveBack(control.words, gpuBlock, hostBlock);
        return true;
    }

    private boolean map(int source, IpcKey key) {
        boolean mapped = stream.cache.acquire(key);
        sources[source].key = mapped ? key : null;
        return mapped;
    }

    /** For an owner that has no kernel to open the gate, or whose kernel had looked before it was told where that is. */
    private void openIfWritten(int source) {
        Source from = sources[source];
        if (from.connected && !from.open && from.key != null && peers.isReady(from.key)) {
            from.open = true;
            control.openGate(source);
        }
    }

    private void release(Source source) {
        stream.giveStaging(source.landing);
        IpcKey key = source.key;
        if (key != null) {
            stream.cache.release(key);
        }
        if (source.whenRead != null) {
            source.whenRead.complete();
        } else if (key != null && source.connected) {
            ControlBlock.markRead(peers.ofRank(key.rank).controlSegment(), source.entry);
        }
    }

    /** Stands for a packed form whose place is not known yet. */
    private static Memory placeholder(Payload payload) {
        return new Memory().wrapAddress(MemoryKind.DEVICE, 0, payload.bytes(), null);
    }
}
