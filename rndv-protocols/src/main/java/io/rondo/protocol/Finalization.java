package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.match.Wildcards;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.Pollable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The barrier in Finalize, and how a rank that still waits for one that is in it finds out.
 *
 * <p>Telling everybody would connect all pairs of ranks, so a rank that has waited a while subscribes to its peer's news
 * (WATCH), and the peer answers once it finalizes, behind all its messages (FINALIZED). The peer may have come there through
 * a {@code finally} block, with an exception that nobody has seen yet. So before the waiter fails, and perhaps ends the job,
 * it tells the peer to let its program go on (STRANDED), and gives it a moment.
 */
public final class Finalization extends Operation implements Pollable, FrameHandler {
    private static final byte WATCH = 1;
    private static final byte FINALIZED = 2;
    private static final byte STRANDED = 3;
    private static final long GRACE_NANOS = 900_000_000;
    /** Each makes a connection, which a large job should not do for all pairs of ranks at once. */
    private static final int SUBSCRIPTIONS_PER_CHECK = 32;

    private final Context context;

    private final PointToPoint p2p;
    private final BitSet watched = new BitSet();
    private final BitSet watchers = new BitSet();
    private final BitSet finalized = new BitSet();
    private final Map<Integer, Long> strandedSince = new HashMap<>();

    /** How often this rank has begun the barrier, which is once unless it {@link #reopen}s. No peer is more than one ahead. */
    private byte begun;

    private boolean started;
    private boolean announced;
    private boolean mayLeaveEarly;
    private boolean passed;
    /** The distance of the dissemination barrier's next round. */
    private int distance = 1;

    private @Nullable ReceiveRequest round;

    Finalization(PointToPoint p2p, Context context) {
        this.p2p = p2p;
        this.context = context;
    }

    /**
     * Waits until every rank has called this, and until all that we sent has left. No rank needs anything from us after
     * that, even for sends that were freed or buffered.
     *
     * @param leaveEarly whether to return false if another rank turns out to wait for this one; call it again then
     */
    public boolean await(String call, boolean leaveEarly) {
        mayLeaveEarly = leaveEarly;
        if (!started) {
            started = true;
            begun++;
            finalized.clear();
            strandedSince.clear();
            p2p.progress.add(this);
            if (p2p.connections != null) {
                // Other jobs stay connected until they free what they share with us, so each must be told.
                for (int peer : p2p.connections.peers()) {
                    watchers.set(peer);
                }
                p2p.connections.releaseAll();
            }
            announceIfSilent();
        }
        if (!passed) {
            restart();
            p2p.progress.await(this, call);
        }
        return passed;
    }

    /** Finishes the barrier, and lets the rank go on as if it had not been, for an API that allows Init after Finalize. */
    public void reopen(String call) {
        await(call, false);
        started = false;
        announced = false;
        passed = false;
        distance = 1;
    }

    /**
     * Whether a rank has called Finalize, and all that it sent before has arrived. For {@link Operation#checkPeers}: the
     * first call only subscribes to the news, and a rank is given a moment to show an exception before this says yes.
     */
    public boolean hasFinalized(int worldRank) {
        if (passed) {
            return false; // Peers may have disconnected, and only enqueued calls are left to ask.
        }
        if (worldRank != context.rank && !announced && !watched.get(worldRank)) {
            watched.set(worldRank);
            tell(worldRank, WATCH);
        }
        if (!finalized.get(worldRank)) {
            return false;
        }
        Long since = strandedSince.putIfAbsent(worldRank, System.nanoTime());
        if (since == null) {
            tell(worldRank, STRANDED);
        }
        return since != null && System.nanoTime() - since >= GRACE_NANOS;
    }

    /** Whether a rank has ever waited long for this one. */
    public boolean isWatchedBy(int worldRank) {
        return watchers.get(worldRank);
    }

    /** For a number that another process may get. */
    void forget(int worldRank) {
        watched.clear(worldRank);
        watchers.clear(worldRank);
        finalized.clear(worldRank);
        strandedSince.remove(worldRank);
    }

    /** Why nothing will ever come from a rank of a context, or from any of them; null if something may. */
    @Nullable
    RondoException deadEnd(Context in, int rank) {
        RondoException loss = p2p.lossIn(in, rank);
        if (loss != null) {
            return loss;
        }
        if (rank != Wildcards.ANY) {
            return hasFinalized(in.peer(rank)) ? error(Context.describe(rank, in.peer(rank)) + " has") : null;
        }
        int others = 0;
        int last = 0;
        int subscriptions = 0;
        boolean all = true;
        // Every rank is asked, since the one message that is missing may be that of a rank with an exception to show.
        for (int peer = 0; peer < in.size(); peer++) {
            if (in.peer(peer) != context.rank) {
                if (!watched.get(in.peer(peer)) && ++subscriptions > SUBSCRIPTIONS_PER_CHECK) {
                    return null;
                }
                all &= hasFinalized(in.peer(peer));
                others++;
                last = peer;
            }
        }
        // Another thread of this rank may still send to it.
        if (!all || others == 0 || (others < in.size() && !p2p.progress.hasOneUser())) {
            return null;
        }
        String named = Context.describe(last, in.peer(last));
        return error(others == 1 ? named + " has" : named + " and all other ranks that could send have");
    }

    /** The failure of a wait for ranks that have finalized, which are given in words such as "rank 1 has". */
    public static RondoException error(String whoHas) {
        return ErrorClass.FINALIZED.error("%s called MPI.Finalize, so this would wait for ever", whoHas);
    }

    @Override
    public void onFrame(int peer, Memory message) {
        byte[] news = new byte[2];
        message.getBytes(0, news);
        switch (news[0]) {
            case WATCH -> {
                watchers.set(peer);
                if (announced) {
                    tell(peer, FINALIZED);
                }
            }
            case FINALIZED -> finalized.set(peer, news[1] == (byte) (begun + 1));
            case STRANDED -> {
                if (mayLeaveEarly && !isDone()) {
                    complete();
                }
            }
            default -> throw ErrorClass.INTERN.error("unknown news of Finalize");
        }
    }

    @Override
    public boolean poll() {
        announceIfSilent();
        int size = context.size();
        int before = distance;
        while (round != null ? round.isDone() : distance < size) {
            if (round != null) {
                round.release();
                round = null;
                distance *= 2;
            } else {
                Payload nothing = new Payload();
                p2p.send(context, (context.rank + distance) % size, 0, nothing, SendMode.STANDARD)
                        .release();
                round = p2p.receive(context, awaitedRank(), 0, nothing);
            }
        }
        passed = distance >= size && !p2p.hasLinks() && p2p.isFlushed();
        if (passed) {
            p2p.progress.remove(this);
            complete();
        }
        return passed || distance != before;
    }

    @Override
    public String describe() {
        return round == null
                ? (p2p.hasLinks() ? "connected jobs to call it too, or to disconnect" : "its last messages to leave")
                : "the other ranks to call it; rank " + awaitedRank() + ", or one that it waits for, has not";
    }

    /** A peer may be waiting, with good reason, for a stream of ours to get to an enqueued call. */
    private void announceIfSilent() {
        if (!announced && (p2p.streams == null || !p2p.streams.holdsStreams())) {
            announced = true;
            for (int rank = watchers.nextSetBit(0); rank >= 0; rank = watchers.nextSetBit(rank + 1)) {
                tell(rank, FINALIZED);
            }
        }
    }

    private int awaitedRank() {
        return (context.rank + context.size() - distance) % context.size();
    }

    private void tell(int worldRank, byte news) {
        p2p.sendActive(worldRank, ActiveMessageId.FINALIZE, new byte[] {news, begun});
    }
}
