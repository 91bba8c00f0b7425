package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.network.ForeignProcesses;
import io.rondo.network.ForeignProcesses.Claim;
import io.rondo.network.Network;
import io.rondo.progress.ConditionWait;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.Link;
import io.rondo.transport.TransportKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the link to each process of another job for as long as the two share a communicator, and notices if it dies.
 *
 * <p>A process that frees such a communicator tells each foreign member, behind all its messages. Once both sides have
 * freed all that they share and their transfers have ended, each says goodbye, and closes the link when it has heard the
 * other's. So a peer that leaves any sooner has failed.
 */
public final class Connections implements FrameHandler {
    private static final long CHECK_NANOS = 200_000_000;

    /** A call that needs a failed process notices within this time, and then says more than we could. */
    private static final long UNREPORTED_NANOS = 1_500_000_000;

    /** In place of the id of a freed communicator. */
    private static final int GOODBYE = -1;

    private final PointToPoint p2p;
    private final Network network;
    private final ForeignProcesses foreign;
    private final List<Connection> open = new ArrayList<>();
    private final Map<Integer, Connection> byPeer = new HashMap<>();

    /** By context id, the foreign members of each communicator that has any and is not freed. */
    private final Map<Integer, List<Member>> communicators = new HashMap<>();

    /** Whether a link that we no longer need may be open. */
    private boolean closing;

    private long checkedNanos = System.nanoTime();
    private @Nullable RondoException firstLoss;
    private long firstLossNanos;
    private boolean lossReported;
    private long lastFailedJob;

    private static final class Connection {
        final Link link;
        final Peer peer;

        @SuppressWarnings("UnusedVariable") // Holding it is its use.
        final Claim claim;

        /** Our communicators with the peer, and the joins under way that may make one. */
        int uses;

        /** Our ids of those that the peer has not freed. It may free one before we have made it, so each event flips. */
        final Set<Integer> heldByPeer = new HashSet<>();

        // Since the link was connected.
        boolean hadCommunicator;
        boolean saidGoodbye;
        boolean heardGoodbye;
        boolean seenToLeave;

        Connection(Link link, Peer peer, Claim claim) {
            this.claim = claim;
            this.link = link;
            this.peer = peer;
        }

        void flip(int id) {
            if (!heldByPeer.remove(id) && link.isConnected()) {
                heldByPeer.add(id);
            }
        }
    }

    private record Member(Connection connection, int idThere) {}

    Connections(PointToPoint p2p, Network network) {
        this.p2p = p2p;
        this.network = network;
        foreign = network.foreign();
        p2p.register(ActiveMessageId.FREED, this);
    }

    /** Forgets the processes that have no link open and are in no group or context. Call it before meeting more. */
    public void forgetUnclaimed() {
        foreign.forgetUnclaimed(p2p::forget);
    }

    /** Opens our end of a link, and keeps it open until {@link #unpin}, even if this fails. See {@link Link#open}. */
    public byte[] pin(Link link, int siblings) {
        Connection connection = byPeer.get(link.peer);
        if (connection == null) {
            connection = new Connection(link, p2p.peer(link.peer), foreign.claim(link.peer));
            byPeer.put(link.peer, connection);
            open.add(connection);
        }
        connection.uses++;
        return link.open(siblings);
    }

    public void unpin(Link link) {
        release(connectionTo(link.peer));
    }

    /** Connects a pinned link, unless it is connected to this end of the peer's and not to one that is closing. */
    public void connect(Link link, ByteBuffer peerEnd, byte[] ucxAddress, String call) {
        awaitGoodbyes(List.of(link), call);
        if (!link.isConnected()) {
            link.connect(peerEnd, ucxAddress);
            connectionTo(link.peer).peer.reset(null);
        }
    }

    /** A goodbye cannot be taken back, so a link that has had one must be disconnected before it is pinned. */
    public void awaitGoodbyes(List<Link> links, String call) {
        await(
                () -> links.stream()
                        .map(link -> byPeer.get(link.peer))
                        .noneMatch(each -> each != null && each.saidGoodbye),
                () -> "the other job to close an earlier connection",
                call);
    }

    /** Notes a new communicator, given its contexts. It keeps the links to its members. */
    public void hold(List<Context> groups) {
        List<Member> members = new ArrayList<>();
        for (Context group : groups) {
            for (int rank = 0; rank < group.size(); rank++) {
                if (p2p.processes.isForeign(group.peer(rank))) {
                    Connection connection = connectionTo(group.peer(rank));
                    connection.uses++;
                    connection.hadCommunicator = true;
                    connection.flip(group.id());
                    members.add(new Member(connection, group.idAt(rank)));
                }
            }
        }
        if (!members.isEmpty()) {
            communicators.put(groups.get(0).id(), members);
        }
    }

    /** Whether a communicator has members of other jobs. */
    public boolean spansJobs(int id) {
        return communicators.containsKey(id);
    }

    /** Notes that a communicator has been freed. */
    public void release(int id) {
        for (Member member : communicators.getOrDefault(id, List.of())) {
            tell(member.connection, member.idThere);
            release(member.connection);
        }
        communicators.remove(id);
    }

    /**
     * Runs what frees a communicator, and waits until its foreign members have freed it too, and the links that served only
     * it are closed. Throws if a member has failed and the program has not been told of any failure.
     */
    public void disconnect(int id, Runnable free, String call) {
        List<Member> members = communicators.getOrDefault(id, List.of());
        free.run();
        await(
                () -> !spansJobs(id) && firstAwaited(id, members) < 0,
                () -> firstAwaited(id, members) < 0
                        ? "a collective on the communicator to end"
                        : foreign.describe(firstAwaited(id, members)) + " to disconnect",
                call);
        for (Member member : members) {
            RondoException loss = member.connection.peer.loss;
            if (loss != null && loss.errorClass == ErrorClass.PROC_ABORTED && !lossReported) {
                throw report(loss);
            }
        }
    }

    /** See {@link PointToPoint#lossIn}. */
    @Nullable
    RondoException lossIn(Context context, int rank) {
        int last = rank == PointToPoint.ANY ? context.size() - 1 : rank;
        for (int next = Math.max(rank, 0); next <= last; next++) {
            RondoException loss =
                    p2p.processes.isForeign(context.peer(next)) ? p2p.peer(context.peer(next)).loss : null;
            if (loss != null) {
                return report(loss);
            }
        }
        return null;
    }

    /** See {@link PointToPoint#report}. */
    RondoException report(RondoException error) {
        lossReported |= error.errorClass == ErrorClass.PROC_ABORTED;
        return error;
    }

    /** The failure of a connected process, if no call has reported any. */
    public @Nullable RondoException unreportedLoss() {
        return lossReported ? null : firstLoss;
    }

    @Override
    public void onFrame(int peer, Memory message) {
        byte[] bytes = new byte[Integer.BYTES];
        message.getBytes(0, bytes);
        int id = ByteBuffer.wrap(bytes).getInt();
        if (id == GOODBYE) {
            connectionTo(peer).heardGoodbye = true;
            closing = true;
        } else {
            connectionTo(peer).flip(id);
        }
    }

    /** As {@link #report}, for a transfer that may be one of the library's own. */
    RondoException report(RondoException error, Context context) {
        return p2p.contexts.isInternal(context.id()) ? error : report(error);
    }

    /** The peers that have a link. */
    List<Integer> peers() {
        return List.copyOf(byPeer.keySet());
    }

    /** For Finalize, which frees every communicator. */
    void releaseAll() {
        for (int id : List.copyOf(communicators.keySet())) {
            release(id);
        }
        open.forEach(connection -> connection.uses = 0); // The joins of other threads fail.
        closing = true;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** What the numbers of foreign processes in a report stand for. */
    List<String> legend() {
        return open.stream()
                .map(each -> "world rank " + each.link.peer + " is " + foreign.describe(each.link.peer))
                .toList();
    }

    boolean isPending() {
        return closing;
    }

    boolean poll(FrameHandler handler) {
        boolean worked = false;
        for (int i = 0; i < open.size(); i++) {
            worked |= open.get(i).link.poll(handler);
        }
        if (!open.isEmpty() && System.nanoTime() - checkedNanos >= CHECK_NANOS) {
            checkedNanos = System.nanoTime();
            checkPeers(handler);
        }
        // Finalize would end the job anyway, but we may be waiting for something that the failed job was to bring
        // about.
        if (firstLoss != null
                && !lossReported
                && !p2p.programHandlesErrors
                && System.nanoTime() - firstLossNanos >= UNREPORTED_NANOS) {
            throw firstLoss;
        }
        return (closing && closeUnused()) || worked;
    }

    boolean prepareToSleep() {
        boolean maySleep = true;
        for (int i = 0; i < open.size(); i++) {
            maySleep &= open.get(i).link.prepareToSleep();
        }
        return maySleep;
    }

    /** A peer's last frames may come after the news that it has left, so only a second look counts. */
    private void checkPeers(FrameHandler handler) {
        for (Connection connection : open) {
            Link link = connection.link;
            if (link.isConnected() && connection.seenToLeave) {
                while (link.poll(handler)) {
                    // No more frames can come.
                }
                disconnect(connection);
            }
            connection.seenToLeave = link.isConnected() && link.hasPeerLeft();
        }
    }

    private boolean closeUnused() {
        boolean worked = false;
        closing = false;
        for (int i = open.size() - 1; i >= 0; i--) {
            Connection connection = open.get(i);
            // One that has heard a goodbye can only be pinned, by a join for which the peer will open a new end.
            if (connection.link.isConnected() && (connection.uses <= 0 || connection.heardGoodbye)) {
                worked |= takeLeave(connection);
                closing |= connection.link.isConnected();
            }
            if (!connection.link.isConnected() && connection.uses <= 0) {
                p2p.matching.dropUnexpected(connection.peer, true);
                connection.link.close();
                byPeer.remove(connection.link.peer);
                open.remove(i);
                worked = true;
            }
        }
        return worked;
    }

    /** Takes the next step towards the disconnection of a link that we no longer need, and returns whether it could. */
    private boolean takeLeave(Connection connection) {
        if (!connection.heldByPeer.isEmpty()) {
            return false;
        }
        p2p.matching.dropUnexpected(connection.peer, true);
        if (!connection.peer.isIdle()) {
            return false;
        } else if (connection.hadCommunicator && !connection.saidGoodbye) {
            connection.saidGoodbye = true;
            tell(connection, GOODBYE);
            return true;
        }
        boolean over = !connection.hadCommunicator
                || (connection.heardGoodbye && (connection.link.kind == TransportKind.SHM || network.isFlushed()));
        if (over) {
            disconnect(connection);
        }
        return over;
    }

    private void tell(Connection connection, int id) {
        byte[] bytes = ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
        p2p.sendActive(connection.link.peer, ActiveMessageId.FREED, bytes);
    }

    /** Ends all traffic with a peer. Unless it had freed all that we share, it has failed. */
    private void disconnect(Connection connection) {
        int peer = connection.link.peer;
        RondoException loss;
        if (connection.heldByPeer.isEmpty()) {
            loss = new RondoException(ErrorClass.COMM, "the other process has disconnected");
        } else {
            loss = ErrorClass.PROC_ABORTED.error("a connected job has failed: %s has ended", foreign.describe(peer));
            if (firstLoss == null) {
                firstLoss = loss;
                firstLossNanos = System.nanoTime();
            }
            if (foreign.idOf(peer).job() != lastFailedJob) {
                lastFailedJob = foreign.idOf(peer).job();
                network.job.notices().say(String.valueOf(loss.getMessage()));
            }
        }
        connection.heldByPeer.clear();
        connection.hadCommunicator = false;
        connection.saidGoodbye = false;
        connection.heardGoodbye = false;
        connection.seenToLeave = false;
        connection.link.disconnect();
        connection.peer.reset(loss);
        p2p.matching.dropUnexpected(connection.peer, false);
    }

    private void release(Connection connection) {
        connection.uses--;
        closing |= connection.uses <= 0;
    }

    /** A member that has not freed the communicator, or whose link is still to be closed; else negative. */
    private int firstAwaited(int id, List<Member> members) {
        for (Member member : members) {
            Connection connection = member.connection;
            boolean willClose = connection.uses == 0 && connection.heldByPeer.isEmpty();
            if (willClose ? connection.equals(byPeer.get(connection.link.peer)) : connection.heldByPeer.contains(id)) {
                return connection.link.peer;
            }
        }
        return -1;
    }

    private Connection connectionTo(int peer) {
        Connection connection = byPeer.get(peer);
        if (connection == null) {
            throw ErrorClass.COMM.error("%s is not connected", foreign.describe(peer));
        }
        return connection;
    }

    private void await(BooleanSupplier over, Supplier<String> description, String call) {
        while (!over.getAsBoolean()) {
            ConditionWait.await(p2p.progress, over, description, call);
        }
    }
}
