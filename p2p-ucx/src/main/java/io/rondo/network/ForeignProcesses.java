package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.transport.JobContext;
import io.rondo.transport.Link;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.shm.ShmLink;
import io.rondo.transport.shm.ShmTransport;
import io.rondo.transport.ucx.UcxLink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The processes of other jobs that this rank has met, each with its link. They get the numbers after those of the world
 * and keep them for good, since a group may outlive every communicator.
 */
public final class ForeignProcesses {
    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    private final Network network;
    private final JobContext job;
    private final ProcessTable processes;
    private final RankAddress own;
    private final long ownJob;

    private final Map<ProcessId, Link> links = new HashMap<>();
    private final Map<String, Integer> nodes = new HashMap<>();

    /** By number, from the size of the world on. */
    private final List<ProcessId> ids = new ArrayList<>();

    /** A job is known by the address of its rank 0, which holds a boot id, a process id and two inodes. */
    ForeignProcesses(Network network, RankAddress own, byte[] addressOfRankZero) {
        this.network = network;
        this.own = own;
        job = network.job;
        processes = job.processes();
        long hash = FNV_OFFSET;
        for (byte each : addressOfRankZero) {
            hash = (hash ^ (each & 0xff)) * FNV_PRIME;
        }
        ownJob = hash;
    }

    /** Of any process that this rank knows, its own job's included. */
    public ProcessId idOf(int peer) {
        return processes.isForeign(peer) ? ids.get(peer - processes.size()) : new ProcessId(ownJob, peer);
    }

    /** The inverse of {@link #idOf}. */
    public int numberOf(ProcessId id) {
        return isForeign(id) ? linkTo(id).peer : id.rank();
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
    public Link meet(ProcessId id, byte[] address) {
        Link link = links.get(id);
        if (link == null) {
            RankAddress theirs = RankAddress.decode(address, id.rank(), own.version());
            link = newLink(processes.size() + ids.size(), theirs);
            String node = id.job() + theirs.host().node();
            nodes.putIfAbsent(node, processes.nodeCount + nodes.size());
            processes.addForeign(
                    id.rank(),
                    theirs.host().name(),
                    nodes.getOrDefault(node, 0),
                    theirs.host().machine().equals(own.host().machine()));
            ids.add(id);
            links.put(id, link);
        }
        return link;
    }

    /** The link to a process that has been met. */
    public Link linkTo(int peer) {
        return linkTo(idOf(peer));
    }

    /** A process of another job, in words. */
    public String describe(int peer) {
        ProcessId id = idOf(peer);
        return "rank %d of job %04x on %s".formatted(id.rank(), id.job() >>> 48, processes.hostName(peer));
    }

    private Link linkTo(ProcessId id) {
        Link link = links.get(id);
        if (link == null) {
            throw ErrorClass.INTERN.error("rank %d of another job has not been met", id.rank());
        }
        return link;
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
