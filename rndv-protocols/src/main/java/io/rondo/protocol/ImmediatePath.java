package io.rondo.protocol;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.match.Wildcards;
import io.rondo.network.Network;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.RankLock.LockBypass;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Transport;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The short way for a contiguous message of one frame: straight from the program's array or direct buffer into the
 * transport, and straight out of it again, in one native call each ({@code immediate.c}). Where a method declines it has
 * done nothing, and the caller takes the general path; that is also where bad arguments get their errors.
 *
 * <p>Every Java method that a message touches must be compiled, on the rank's own core, before a program reaches its speed.
 * So these calls do without even the rank's lock. They go round the queues, and may do so only when those hold nothing that
 * they could overtake: whoever gives up the lock says so, in {@link #admit}. A nonblocking receive is only noted down, or
 * <em>preposted</em>, until it is waited for; whoever takes the lock before that moves it to the posted queue.
 *
 * <p>A buffer comes with a word that describes it: its size in the lower half, and above that one of the kinds below.
 */
public final class ImmediatePath implements LockBypass {
    // The kinds of buffer.
    public static final long DIRECT = 0;
    public static final long BYTES = 1L << Integer.SIZE;
    public static final long INTS = 2L << Integer.SIZE;
    public static final long LONGS = 3L << Integer.SIZE;
    public static final long FLOATS = 4L << Integer.SIZE;
    public static final long DOUBLES = 5L << Integer.SIZE;
    public static final long ANY_ARRAY = 6L << Integer.SIZE;
    /** Added to the kind for {@link ValueOrder#NATIVE}. */
    public static final long NATIVE_ORDER = 8L << Integer.SIZE;

    public static final long DECLINED = -1;

    // The permissions of native calls.
    /** No message waits for room. */
    private static final int MAY_SEND = 1;
    /** Only the arrival of a frame can bring work. */
    private static final int MAY_WAIT = 2;
    /** That, and the posted and the unexpected queue are empty. */
    private static final int MAY_RECEIVE = 4;
    /** The progress thread will find a preposted receive. */
    private static final int MAY_POST = 8;
    /** Nobody else polls, or relies on our polls, so a wait may be long. */
    private static final int MAY_STAY = 16;

    // What the native methods return.
    private static final int NOT_SENT = 0;
    private static final int SENT_AND_NEEDS_POLL = 2;
    private static final int NEEDS_PROGRESS_THREAD = -2;
    private static final int BUSY = 1;
    private static final int HAS_PREPOSTED = 2;
    private static final int SHARED = 4;

    private static final int PREPOSTED_SLOTS = 256;

    /** The {@code struct immediate}, for other native calls that work in the same way. */
    public final long handle;

    /** False if a setting says so, and once the rank is shutting down. */
    boolean open;

    /** Whether the rank has moved device memory, after which its peers may leave copies to it. */
    boolean usesDevices;

    /** Native code stays shut out while device messages are pending, which spares each call two native ones. */
    private boolean keptOut;

    private final PointToPoint p2p;
    private final ProgressEngine progress;
    private final @Nullable Preposted[] slots = new Preposted[PREPOSTED_SLOTS];

    /** Holds the struct. It is the collector's to free, since a thread may still call after Finalize. */
    @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"})
    private final ByteBuffer state = ByteBuffer.allocateDirect(stateBytes());

    /** A nonblocking receive that the matching engine may never need to see. */
    public static final class Preposted {
        /** What it has become, once anybody has taken the rank's lock. */
        public @Nullable Operation posted;

        private final Context context;
        private final int source;
        private final int tag;
        private final long plain;
        private @Nullable Object buffer;
        private int ticket;

        private Preposted(Context context, int source, int tag, Object buffer, long plain) {
            this.context = context;
            this.source = source;
            this.tag = tag;
            this.buffer = buffer;
            this.plain = plain;
        }
    }

    ImmediatePath(PointToPoint p2p, Network network, boolean open) {
        this.p2p = p2p;
        this.open = open && !FlightEvents.isOn();
        progress = p2p.progress;
        List<Transport> transports = network.transports();
        Doorbell doorbell = p2p.doorbells.own;
        handle = start(
                state,
                transports.get(0).nativeHandle(),
                transports.size() > 1,
                transports.get(transports.size() - 1).nativeHandle(),
                doorbell.wordAddress(),
                doorbell.pipe,
                progress.spinMicros,
                progress.sleepAfterMicros);
    }

    /** Whether neither a setting nor Finalize forbids immediate calls. Needs the lock. */
    public boolean isOpen() {
        return open;
    }

    /** Sends in standard mode, and returns whether it did. */
    public static boolean send(@Nullable Context context, int target, int tag, @Nullable Object buffer, long plain) {
        if (context == null || (plain | target | tag) < 0 || target >= context.peers.length || FlightEvents.isOn()) {
            return false;
        }
        int id = context.peerIds[target] + context.offset;
        int sent = sendNow(context.immediate.handle, context.peers[target], id, context.rank, tag, buffer, plain);
        if (sent == SENT_AND_NEEDS_POLL) {
            context.immediate.poll();
        }
        return sent != NOT_SENT;
    }

    /** Whether a receive's arguments are fit for this path. */
    public static boolean accepts(Context context, int source, int tag, long plain) {
        return (plain | source) >= 0 && source < context.peers.length && tag >= Wildcards.ANY && !FlightEvents.isOn();
    }

    /**
     * Waits for one rank's next frame, and receives it if it is a matching message.
     *
     * @return the tag in the upper half and the size in the lower, or {@link #DECLINED}
     */
    public static long receive(@Nullable Context context, int source, int tag, @Nullable Object buffer, long plain) {
        if (context == null || !accepts(context, source, tag, plain)) {
            return DECLINED;
        }
        int id = context.id + context.offset;
        return receiveNow(context.immediate.handle, context.peers[source], id, source, tag, buffer, plain);
    }

    /** Starts a receive; null if it declines. */
    public static @Nullable Preposted post(
            @Nullable Context context, int source, int tag, @Nullable Object buffer, long plain) {
        if (context == null || buffer == null || !accepts(context, source, tag, plain)) {
            return null;
        }
        ImmediatePath path = context.immediate;
        Preposted receive = new Preposted(context, source, tag, buffer, plain);
        int id = context.id + context.offset;
        do {
            receive.ticket = prepost(path.handle, context.peers[source], id, tag, (int) plain, path.slots, receive);
        } while (receive.ticket == NEEDS_PROGRESS_THREAD && path.progress.putThreadOnDuty());
        return receive.ticket < 0 ? null : receive;
    }

    /** Waits for a preposted receive's message, and answers as {@link #receive} does. */
    public static long finish(Preposted receive) {
        // Once posted it has no buffer, and its ticket is void.
        Object buffer = receive.buffer;
        long found = buffer == null
                ? DECLINED
                : finishNow(receive.context.immediate.handle, receive.ticket, receive.source, buffer, receive.plain);
        if (found != DECLINED) {
            receive.buffer = null;
        }
        return found;
    }

    @Override
    public boolean shutOut(boolean wait, boolean forProgram) {
        int found = keptOut ? 0 : shutOut(handle, wait, forProgram);
        if ((found & SHARED) != 0) {
            progress.lock.noteShared();
        }
        for (int slot; (found & HAS_PREPOSTED) != 0 && (slot = takePreposted(handle)) >= 0; ) {
            moveToPostedQueue(Objects.requireNonNull(slots[slot]));
            slots[slot] = null;
        }
        return found != BUSY;
    }

    @Override
    public void admit() {
        keptOut = usesDevices && p2p.activeSends + p2p.activeReceives + p2p.matching.posted.size() > 0;
        if (keptOut) {
            return;
        }
        int permissions = 0;
        if (open && !p2p.inPoll && p2p.backlog.isEmpty()) {
            permissions = MAY_SEND;
            if (progress.hasOneTask() && p2p.onlyAwaitsFrames()) {
                MatchingEngine matching = p2p.matching;
                boolean empty = matching.posted.size() + matching.unexpected.size() + matching.probes.size() == 0;
                permissions |= MAY_WAIT
                        | (empty && !usesDevices ? MAY_RECEIVE : 0)
                        | (progress.isWatched() ? MAY_POST : 0)
                        | (usesDevices || progress.hasPoller() ? 0 : MAY_STAY);
            }
        }
        admit(handle, permissions);
    }

    @Override
    public int starts() {
        return nextTicket(handle);
    }

    /** Tells native code how to reach a peer, and the largest message that it may send there. */
    void update(Peer peer, int mostBytes) {
        setPeer(handle, peer.rank, peer.endpoint.nativeHandle(), mostBytes);
    }

    /** Moves the counts of native code into a peer's own. */
    void collectCounters(Peer peer) {
        long[] counts = new long[4];
        takeCounters(handle, peer.rank, counts);
        for (int i = 0; i < 2; i++) {
            peer.counters[peer.eagerSent + i] += counts[i];
            peer.counters[peer.eagerReceived + i] += counts[2 + i];
        }
    }

    void close() {
        open = false;
        stop(handle);
    }

    /** UCX has kept part of a frame, or the peer has said something to a rank that only sends. */
    private void poll() {
        progress.enter();
        try {
            if (open) {
                progress.poll();
            }
        } finally {
            progress.exit();
        }
    }

    private void moveToPostedQueue(Preposted receive) {
        Payload into = new Payload();
        into.memory.tryWrap(Objects.requireNonNull(receive.buffer));
        into.describe(0, Layout.BYTE, receive.plain & Integer.MAX_VALUE)
                .inOrder((receive.plain & NATIVE_ORDER) != 0 ? ValueOrder.NATIVE : ValueOrder.UNKNOWN);
        receive.posted = p2p.receive(receive.context, receive.source, receive.tag, into);
        receive.buffer = null;
    }

    private static native int stateBytes();

    private static native long start(
            ByteBuffer state,
            long near,
            boolean hasFar,
            long far,
            long doorbellWord,
            int pipe,
            int spinMicros,
            int sleepAfterMicros);

    private static native void stop(long handle);

    private static native void setPeer(long handle, int peer, long endpoint, int mostBytes);

    private static native void takeCounters(long handle, int peer, long[] into);

    private static native int sendNow(
            long handle, int peer, int context, int source, int tag, @Nullable Object buffer, long plain);

    private static native long receiveNow(
            long handle, int peer, int context, int source, int tag, @Nullable Object buffer, long plain);

    /** Returns the ticket, and stores the receive in its slot. */
    private static native int prepost(
            long handle, int peer, int context, int tag, int room, @Nullable Preposted[] slots, Preposted receive);

    private static native long finishNow(long handle, int ticket, int source, Object buffer, long plain);

    private static native int shutOut(long handle, boolean wait, boolean forProgram);

    private static native void admit(long handle, int permissions);

    /** The slot of the oldest preposted receive, which native code then forgets; negative if there is none. */
    private static native int takePreposted(long handle);

    private static native int nextTicket(long handle);
}
