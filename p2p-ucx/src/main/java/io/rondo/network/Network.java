package io.rondo.network;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.Syntax;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.os.Linux;
import io.rondo.os.Processors;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Doorbells;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import io.rondo.transport.shm.ShmTransport;
import io.rondo.transport.ucx.UcxTransport;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One rank's transports, and which of them reaches each peer. */
public final class Network implements AutoCloseable {
    public static final Setting<List<TransportKind>> TRANSPORTS = new Setting<>(
            "transports",
            Syntax.listOf(TransportKind.class),
            "shm,cuda_ipc,ucx",
            "The transports that may be used. Messages to self always work.");

    public final JobContext job;
    private final Set<TransportKind> allowed;
    private final BitSet coresOfLocalRanks = new BitSet();
    /** Reaches this rank itself, and the others of its node if they use shared memory. */
    private final Transport near;

    private final boolean useShm;
    private final @Nullable Transport far;

    /** Opens the transports, so that a test can put its own in their place. */
    @FunctionalInterface
    public interface Opener {
        Opener REAL = new Opener() {
            @Override
            public Transport open(TransportKind kind, JobContext job) {
                return kind == TransportKind.SHM ? new ShmTransport(job, true) : UcxTransport.open(job);
            }
        };

        Transport open(TransportKind kind, JobContext job);
    }

    /** Joins the job. All its ranks do so together. */
    public Network(
            Bootstrap bootstrap, Host host, Settings settings, Notices notices, byte[] attachment, Opener opener) {
        allowed = EnumSet.of(TransportKind.SELF);
        allowed.addAll(settings.get(TRANSPORTS));
        Doorbell doorbell = Doorbell.create();
        List<RankAddress> addresses = exchangeAddresses(
                bootstrap,
                new RankAddress(RondoVersion.VERSION, host, allowed.toString(), doorbell.address(), attachment));
        job = describeJob(bootstrap, addresses, settings, notices, doorbell);
        ProcessTable processes = job.processes();
        for (int i = 0; i < processes.localSize(); i++) {
            coresOfLocalRanks.or(addresses.get(processes.localRank(i)).host().cores());
        }

        int nodes = processes.nodeCount;
        useShm = nodes < processes.size() && allowed.contains(TransportKind.SHM);
        boolean useUcx = nodes > 1 || (processes.size() > 1 && !useShm);
        if (useUcx && !allowed.contains(TransportKind.UCX)) {
            Settings.Value given = settings.given(TRANSPORTS);
            throw ErrorClass.ARG.error(
                    "%s is \"%s\", but %s",
                    given.origin(),
                    given.text(),
                    nodes > 1 ? "ranks on different nodes need ucx" : "ranks need shm or ucx");
        }
        near = useShm ? opener.open(TransportKind.SHM, job) : new ShmTransport(job, false);
        far = useUcx ? opener.open(TransportKind.UCX, job) : null;
    }

    public boolean allows(TransportKind kind) {
        return allowed.contains(kind);
    }

    /** Whether this node has more ranks than they have cores between them. */
    public boolean isOversubscribed() {
        return !coresOfLocalRanks.isEmpty()
                && coresOfLocalRanks.cardinality() < job.processes().localSize();
    }

    /** The cores that the launcher may use and that it gave to none of this node's ranks. */
    public BitSet spareCores() {
        BitSet spare = Processors.coresOf(Linux.parentPid());
        spare.andNot(coresOfLocalRanks);
        return spare;
    }

    /** The transport of the frames to a peer. */
    public TransportKind transportTo(int peer) {
        if (peer == job.processes().rank) {
            return TransportKind.SELF;
        }
        return useShm && job.processes().isLocal(peer) ? TransportKind.SHM : TransportKind.UCX;
    }

    public Endpoint connect(int peer) {
        return (transportTo(peer) == TransportKind.UCX ? Objects.requireNonNull(far) : near).connect(peer);
    }

    /** Polls every transport once. */
    public boolean poll(FrameHandler handler) {
        boolean worked = near.poll(handler);
        return (far != null && far.poll(handler)) || worked;
    }

    /** Answers as {@link Pollable#prepareToSleep} does. Peers on this node ring the doorbell; the rest have a descriptor. */
    public int prepareToSleep() {
        if (near.prepareToSleep() == Pollable.STAY_AWAKE) {
            return Pollable.STAY_AWAKE;
        }
        return far == null ? Pollable.NO_DESCRIPTOR : far.prepareToSleep();
    }

    /** See {@link Transport#isFlushed}. */
    public boolean isFlushed() {
        return far == null || far.isFlushed();
    }

    /** See {@link Transport#reconfigure}. */
    public void reconfigure(Settings settings) {
        transports().forEach(transport -> transport.reconfigure(settings));
    }

    /** See {@link Transport#disconnect}. */
    public void disconnect() {
        for (Transport transport : transports()) {
            transport.disconnect();
        }
    }

    @Override
    public void close() {
        for (Transport transport : transports()) {
            transport.close();
        }
        job.doorbells().close();
    }

    /** The one for this node, and then UCX if it is in use. */
    public List<Transport> transports() {
        return far == null ? List.of(near) : List.of(near, far);
    }

    private static List<RankAddress> exchangeAddresses(Bootstrap bootstrap, RankAddress own) {
        List<RankAddress> addresses = new ArrayList<>();
        for (byte[] bytes : bootstrap.exchange(own.encode())) {
            RankAddress address = RankAddress.decode(bytes, addresses.size(), own.version());
            if (!address.transports().equals(own.transports())) {
                throw ErrorClass.NOT_SAME.error(
                        "%s must be the same on all ranks, but allows %s on rank %d and %s on this one",
                        TRANSPORTS.variable(), address.transports(), addresses.size(), own.transports());
            }
            addresses.add(address);
        }
        return addresses;
    }

    private static JobContext describeJob(
            Bootstrap bootstrap, List<RankAddress> addresses, Settings settings, Notices notices, Doorbell doorbell) {
        List<String> identities = new ArrayList<>();
        List<String> names = new ArrayList<>();
        List<byte[]> doorbells = new ArrayList<>();
        List<byte[]> attachments = new ArrayList<>();
        for (RankAddress address : addresses) {
            identities.add(address.host().identity());
            names.add(address.host().name());
            doorbells.add(address.doorbell());
            attachments.add(address.attachment());
        }
        int rank = bootstrap.rank;
        return new JobContext(
                new ProcessTable(rank, identities, names),
                settings,
                notices,
                new Doorbells(rank, doorbell, doorbells),
                attachments,
                new Function<>() {
                    @Override
                    public List<byte[]> apply(byte[] own) {
                        return bootstrap.exchange(own);
                    }
                });
    }
}
