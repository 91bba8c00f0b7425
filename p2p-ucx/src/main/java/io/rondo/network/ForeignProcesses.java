package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.transport.JobContext;
import io.rondo.transport.Link;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.shm.ShmLink;
import io.rondo.transport.shm.ShmTransport;
import io.rondo.transport.ucx.UcxLink;
import java.lang.ref.WeakReference;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The processes of other jobs that this rank has met, each with its link. They get the numbers after those of the world.
 * A group or a request may outlive every communicator and need never be freed, so whatever holds such a number holds a {@link
 * Claim} too. The process is forgotten, and its number used again, once the collector has taken that.
 */
public final class ForeignProcesses {
    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    private final Network network;
    private final JobContext job;
    private final ProcessTable processes;
    private final RankAddress own;
    private final long ownJob;

    private final Map<ProcessId, Met> byId = new HashMap<>();
    private final Map<Integer, Met> byNumber = new HashMap<>();
    private final Map<String, Integer> nodes = new HashMap<>();

    /** The numbers of processes and of nodes that are in use, the world's included. */
    private final BitSet takenNumbers = new BitSet();

    private final BitSet takenNodes = new BitSet();

    /** Keeps a number for its process while it is reachable. */
    public record Claim(int peer) {}

    private static final class Met {
        final ProcessId id;
        final Link link;
        WeakReference<Claim> claim = new WeakReference<>(null);

        Met(ProcessId id, Link link) {
            this.id = id;
            this.link = link;
        }
    }

    /** A job is known by the address of its rank 0, which holds a boot id, a process id and two inodes. */
    ForeignProcesses(Network network, RankAddress own, byte[] addressOfRankZero) {
        this.network = network;
        this.own = own;
        job = network.job;
        processes = job.processes();
        takenNumbers.set(0, processes.size());
        takenNodes.set(0, processes.nodeCount);
        long hash = FNV_OFFSET;
        for (byte each : addressOfRankZero) {
            hash = (hash ^ (each & 0xff)) * FNV_PRIME;
        }
        ownJob = hash;
    }

    /** Of any process that this rank knows, its own job's included. */
    public ProcessId idOf(int peer) {
        return processes.isForeign(peer) ? met(peer).id : new ProcessId(ownJob, peer);
    }

    /** The inverse of {@link #idOf}. */
    public int numberOf(ProcessId id) {
        return isForeign(id) ? requireMet(byId.get(id)).link.peer : id.rank();
    }

    public boolean isForeign(ProcessId id) {
        return id.job() != ownJob;
    }

    /** What a process of another job needs to {@link #meet} this one. */
    public byte[] ownAddress() {
        return own.encode();
    }

    /** What a process has attached to its address; see {@link JobContext#attachments}. */
    public byte[] attachmentIn(byte[] address, ProcessId id) {
        return RankAddress.decode(address, id.rank(), own.version()).attachment();
    }

    /** Gives a process its number and its link, which is not open yet, unless it has them. */
    public Claim meet(ProcessId id, byte[] address) {
        if (!byId.containsKey(id)) {
            RankAddress theirs = RankAddress.decode(address, id.rank(), own.version());
            int peer = takenNumbers.nextClearBit(0);
            Met met = new Met(id, newLink(peer, theirs));
            int node = nodes.computeIfAbsent(id.job() + theirs.host().node(), name -> takenNodes.nextClearBit(0));
            processes.addForeign(
                    peer,
                    id.rank(),
                    theirs.host().name(),
                    node,
                    theirs.host().machine().equals(own.host().machine()));
            takenNumbers.set(peer);
            takenNodes.set(node);
            byId.put(id, met);
            byNumber.put(peer, met);
        }
        return claim(numberOf(id));
    }

    /** The one claim on the number of a process that has been met. */
    public Claim claim(int peer) {
        Met met = met(peer);
        Claim claim = met.claim.get();
        if (claim == null) {
            claim = new Claim(peer);
            met.claim = new WeakReference<>(claim);
        }
        return claim;
    }

    /** Forgets the processes whose numbers nothing claims, and tells of each before it does. */
    public void forgetUnclaimed(IntConsumer onForgotten) {
        takenNodes.clear(processes.nodeCount, Integer.MAX_VALUE);
        for (Met met : List.copyOf(byId.values())) {
            int peer = met.link.peer;
            if (met.claim.refersTo(null)) {
                onForgotten.accept(peer);
                processes.removeForeign(peer);
                takenNumbers.clear(peer);
                byId.remove(met.id);
                byNumber.remove(peer);
            } else {
                takenNodes.set(processes.nodeOf(peer));
            }
        }
        nodes.values().removeIf(node -> !takenNodes.get(node));
    }

    /** The link to a process that has been met. */
    public Link linkTo(int peer) {
        return met(peer).link;
    }

    /** A process of another job, in words. */
    public String describe(int peer) {
        ProcessId id = idOf(peer);
        return "rank %d of job %04x on %s".formatted(id.rank(), id.job() >>> 48, processes.hostName(peer));
    }

    private Met met(int peer) {
        return requireMet(byNumber.get(peer));
    }

    private static Met requireMet(@Nullable Met met) {
        if (met == null) {
            throw ErrorClass.INTERN.error("a process of another job has not been met");
        }
        return met;
    }

    private Link newLink(int peer, RankAddress theirs) {
        boolean sameNode = theirs.host().node().equals(own.host().node());
        if (sameNode && bothAllow(TransportKind.SHM, theirs)) {
            return new ShmLink(job, (ShmTransport) network.transports().get(0), peer, theirs.doorbell());
        } else if (bothAllow(TransportKind.UCX, theirs)) {
            return new UcxLink(network.ucx(), peer);
        }
        throw ErrorClass.ARG.error(
                "%s allows %s here and %s in the other job, but %s",
                Network.TRANSPORTS.variable(),
                own.transports(),
                theirs.transports(),
                sameNode ? "both need shm or both ucx" : "processes on different nodes need ucx");
    }

    private boolean bothAllow(TransportKind kind, RankAddress theirs) {
        return network.allows(kind) && theirs.transports().contains(kind.toString());
    }
}
