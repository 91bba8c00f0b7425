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
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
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
 * <p>A buffer comes with a word that describes it, or that is negative if this path is not for it:
 *
 * <pre>
 * | index of the first element 31 | stamp 4 | NATIVE_ORDER | kind 3 | HEAP_BUFFER | bytes 23 |
 * </pre>
 */
public final class ImmediatePath implements LockBypass {
    /** The bits of the size. */
    public static final int BYTE_COUNT = (1 << 23) - 1;

    // The kinds of buffer: direct, or an array of these.
    public static final long DIRECT = 0;
    public static final long BYTES = 1 << 24;
    public static final long INTS = 2 << 24;
    public static final long LONGS = 3 << 24;
    public static final long FLOATS = 4 << 24;
    public static final long DOUBLES = 5 << 24;
    public static final long SHORTS_OR_CHARS = 6 << 24;
    public static final long ANY_ARRAY = 7 << 24;

    /** Stands for {@link ValueOrder#NATIVE}. */
    public static final long NATIVE_ORDER = 1 << 27;

    /** The object is a {@link Buffer}, whose array native code must be given instead. */
    public static final long HEAP_BUFFER = 1 << 23;

    /** The place of a small {@link Payload#stamp}. A receive declines a message that has another. */
    public static final int STAMP_SHIFT = 28;

    public static final int HIGHEST_STAMP = 15;

    public static final long DECLINED = -1;

    // The permissions of native calls.
    /** No message waits for room. */
    private static final int MAY_SEND = 1;
    /** Only the arrival of a frame can bring work. */
    private static final int MAY_WAIT = 2;
    /** That, and the posted and the unexpected queue are empty. */
    private static final int MAY_RECEIVE = 4;
    /** Nobody else polls, or relies on our polls, so a wait may be long. */
    private static final int MAY_STAY = 8;

    // What the native methods return.
    private static final int NOT_SENT = 0;
    private static final int SENT_AND_NEEDS_POLL = 2;
    private static final int BUSY = 1;
    private static final int SHARED = 2;

    /**
     * A receive from any source looks at each peer in turn, which pays only in a job of up to this many. It reports the source
     * in one byte, so the limit holds for the communicator too, which other jobs can make larger than the world.
     */
    private static final int MOST_SOURCES = 64;

    private static final int PREPOSTED_SLOTS = 256;
    private static final long NOT_PREPOSTED = 0;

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

    /** By world rank, the largest message that goes in one frame. */
    private int[] mostBytes = {};

    /** The preposted receives, by their numbers. Only the {@link #poster} adds to them, which needs no atomic instruction. */
    private final @Nullable Preposted[] slots = new Preposted[PREPOSTED_SLOTS];

    private volatile long nextNumber = NOT_PREPOSTED + 1;

    /** All receives before this one are settled. Threads that race to raise it may lower it instead, which keeps that true. */
    private long oldestNumber = nextNumber;

    private @Nullable Thread poster;

    /** Whether a receive is likely to get its message on this path. False for the holder of the lock. */
    private boolean mayPost;

    /** Holds the struct. It is the collector's to free, since a thread may still call after Finalize. */
    @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"})
    private final ByteBuffer state = ByteBuffer.allocateDirect(stateBytes());

    /** A nonblocking receive that the matching engine may never need to see. */
    public static final class Preposted {
        /** What it has become, once anybody has taken the rank's lock. */
        public @Nullable Operation posted;

        public final int source;

        private final Context context;
        private final int tag;
        private final long plain;
        private final long number;

        /** Null once it is settled: it has its message, or has been posted. */
        private @Nullable Object buffer;

        private Preposted(Context context, int source, int tag, Object buffer, long plain, long number) {
            this.number = number;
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
        if (context == null || (plain | target | tag) < 0 || target >= context.peers.length) {
            return false;
        }
        int id = context.peerIds[target] + context.offset;
        Object memory = (plain & HEAP_BUFFER) != 0 && buffer instanceof Buffer heap ? heap.array() : buffer;
        int sent = sendNow(context.immediate.handle, context.peers[target], id, context.rank, tag, memory, plain);
        if (sent == SENT_AND_NEEDS_POLL) {
            context.immediate.poll();
        }
        return sent != NOT_SENT;
    }

    /** Whether a receive's arguments are fit for this path. */
    public static boolean accepts(Context context, int source, int tag, long plain) {
        return plain >= 0
                && tag >= Wildcards.ANY
                && (source == Wildcards.ANY
                        ? context.peers.length <= MOST_SOURCES && context.immediate.p2p.processes.size() <= MOST_SOURCES
                        : source >= 0 && source < context.peers.length);
    }

    /**
     * Waits for the source's next frame, and receives it if it is a matching message.
     *
     * @return {@code | tag 32 | low byte of the source | bytes 24 |}, or {@link #DECLINED}
     */
    public static long receive(@Nullable Context context, int source, int tag, @Nullable Object buffer, long plain) {
        return context != null && accepts(context, source, tag, plain)
                ? context.immediate.take(context, source, tag, buffer, plain, NOT_PREPOSTED)
                : DECLINED;
    }

    /** Starts a receive; null if it declines. */
    @SuppressWarnings({"ReferenceEquality", "NonAtomicVolatileUpdate"})
    public static @Nullable Preposted post(
            @Nullable Context context, int source, int tag, @Nullable Object buffer, long plain) {
        if (context == null || buffer == null || source < 0 || !accepts(context, source, tag, plain)) {
            return null;
        }
        ImmediatePath path = context.immediate;
        int[] most = path.mostBytes;
        int peer = context.peers[source];
        // A buffer for more than one frame would only be posted later, and meanwhile keep its sender waiting.
        if (!path.mayPost || peer >= most.length || (plain & BYTE_COUNT) > most[peer]) {
            return null;
        }
        if ((path.poster != Thread.currentThread() || !path.progress.watched) && !path.prepareToPost()) {
            return null;
        }
        long number = path.nextNumber;
        if (number - path.oldestNumber >= PREPOSTED_SLOTS) {
            return null;
        }
        Preposted receive = new Preposted(context, source, tag, buffer, plain, number);
        path.slots[(int) number & (PREPOSTED_SLOTS - 1)] = receive;
        path.nextNumber = number + 1;
        if (!path.progress.watched) {
            path.progress.watch(); // The progress thread has just gone off duty, and may have missed this receive.
        }
        return receive;
    }

    /** Waits for a preposted receive's message, and answers as {@link #receive} does. */
    public static long finish(Preposted receive) {
        Object buffer = receive.buffer;
        ImmediatePath path = receive.context.immediate;
        long found = buffer == null
                ? DECLINED
                : path.take(receive.context, receive.source, receive.tag, buffer, receive.plain, receive.number);
        if (found != DECLINED) {
            receive.buffer = null;
            if (path.oldestNumber == receive.number) {
                path.oldestNumber = receive.number + 1;
            }
        }
        return found;
    }

    @Override
    public boolean shutOut(boolean wait, boolean forProgram) {
        int found = keptOut ? 0 : shutOut(handle, wait, forProgram);
        if (found == BUSY) {
            return false;
        } else if (found == SHARED) {
            progress.lock.noteShared();
        }
        mayPost = false;
        if (isPending()) {
            try {
                moveAllToPostedQueue();
            } catch (RuntimeException | Error e) {
                progress.supervisor.fail(e); // A receive may have been lost.
            }
        }
        return true;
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
                mayPost = empty && !usesDevices;
                permissions |= MAY_WAIT
                        | (mayPost ? MAY_RECEIVE : 0)
                        | (usesDevices || progress.hasPoller() || p2p.hasLinks() ? 0 : MAY_STAY);
            }
        }
        admit(handle, permissions);
    }

    @Override
    public long starts() {
        return nextNumber;
    }

    @Override
    public boolean isPending() {
        return oldestNumber != nextNumber;
    }

    /** Tells native code how to reach a peer, and the largest message that it may send there. */
    void update(Peer peer, int most) {
        mostBytes = peer.rank < mostBytes.length ? mostBytes : Arrays.copyOf(mostBytes, 2 * peer.rank + 1);
        mostBytes[peer.rank] = most;
        setPeer(handle, peer.rank, peer.endpoint.nativeHandle(), most);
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

    /** Receives, unless a receive that was preposted earlier could take the same message. */
    private long take(Context context, int source, int tag, @Nullable Object buffer, long plain, long number) {
        long end = number == NOT_PREPOSTED ? nextNumber : number;
        if (oldestNumber < end && wouldOvertake(end, context, source, tag)) {
            return DECLINED;
        }
        Object memory = (plain & HEAP_BUFFER) != 0 && buffer instanceof Buffer heap ? heap.array() : buffer;
        int id = context.id + context.offset;
        int peer = source == Wildcards.ANY ? source : context.peers[source];
        return receiveNow(handle, peer, id, source, tag, memory, plain, number);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean wouldOvertake(long end, Context context, int source, int tag) {
        for (long number = oldestNumber; number < end; number++) {
            Preposted other = slots[(int) number & (PREPOSTED_SLOTS - 1)];
            if (other == null || other.number != number || other.buffer == null) {
                if (oldestNumber == number) {
                    oldestNumber = number + 1;
                }
            } else if (other.context == context
                    && (other.source == source || source == Wildcards.ANY)
                    && (other.tag == tag || other.tag == Wildcards.ANY || tag == Wildcards.ANY)) {
                return true;
            }
        }
        return false;
    }

    /** Makes this thread the poster unless a living one is, and has the progress thread watch. Returns whether both hold. */
    @SuppressWarnings("ReferenceEquality")
    private boolean prepareToPost() {
        Thread self = Thread.currentThread();
        synchronized (slots) {
            poster = poster == null || !poster.isAlive() ? self : poster;
        }
        return poster == self && progress.watch();
    }

    private void moveAllToPostedQueue() {
        long end = nextNumber;
        for (long number = Math.max(oldestNumber, end - PREPOSTED_SLOTS); number < end; number++) {
            Preposted receive = slots[(int) number & (PREPOSTED_SLOTS - 1)];
            if (receive != null && receive.number == number && receive.buffer != null && claim(handle, number)) {
                moveToPostedQueue(receive);
            }
        }
        oldestNumber = end;
    }

    private void moveToPostedQueue(Preposted receive) {
        Payload into = new Payload();
        into.memory.tryWrap(Objects.requireNonNull(receive.buffer));
        into.describe(0, Layout.BYTE, receive.plain & BYTE_COUNT)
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
            long handle, int peer, int context, int source, int tag, @Nullable Object buffer, long plain, long number);

    private static native int shutOut(long handle, boolean wait, boolean forProgram);

    private static native void admit(long handle, int permissions);

    /** Keeps native code from finishing a preposted receive. Returns false if it has. */
    private static native boolean claim(long handle, long number);
}
