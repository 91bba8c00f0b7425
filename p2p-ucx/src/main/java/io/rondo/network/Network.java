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
import java.util.AbstractList;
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

    /** Up to this size each rank reads all addresses, which is quicker than to wait for rank 0 to sum them up. */
    private static final int SMALL_JOB = 16;

    public final JobContext job;
    private final Set<TransportKind> allowed;
    private final JobLayout layout;
    /** Reaches this rank itself, and the others of its node if they use shared memory. */
    private final Transport near;

    private final boolean useShm;
    private @Nullable Transport far;

    private final RankAddress own;
    private final List<byte[]> addresses;
    private @Nullable ForeignProcesses foreign;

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
        own = new RankAddress(RondoVersion.VERSION, host, allowed.toString(), doorbell.address(), attachment);
        addresses = bootstrap.exchange(own.encode());
        layout = learnLayout(bootstrap, addresses, own);
        ProcessTable processes = layout.processTable(bootstrap.rank);
        job = new JobContext(
                processes,
                settings,
                notices,
                new Doorbells(bootstrap.rank, doorbell, new AddressPart(addresses, true)),
                new AddressPart(addresses, false),
                new Function<>() {
                    @Override
                    public List<byte[]> apply(byte[] bytes) {
                        return bootstrap.exchange(bytes);
                    }
                });

        job.doorbells().useDirectory(processes);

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

    /** The processes of other jobs. Few jobs meet any. */
    public ForeignProcesses foreign() {
        if (foreign == null) {
            foreign = new ForeignProcesses(this, own, addresses.get(0));
        }
        return foreign;
    }

    /** UCX, which is started now if the job itself has had no need of it. */
    public UcxTransport ucx() {
        if (far == null) {
            far = UcxTransport.open(job, false);
        }
        return (UcxTransport) far;
    }

    public boolean allows(TransportKind kind) {
        return allowed.contains(kind);
    }

    /** Whether this machine, or a cgroup with a CPU quota that this rank is in, has more ranks than cores for them. */
    public boolean isOversubscribed() {
        return layout.isCrowded(job.processes().rank);
    }

    /** The cores that the launcher may use and that it gave to none of this machine's ranks. */
    public BitSet spareCores() {
        BitSet spare = Processors.coresOf(Linux.parentPid());
        spare.andNot(layout.coresOfMachine(job.processes().rank));
        return spare;
    }

    /** The transport of the frames to a peer. */
    public TransportKind transportTo(int peer) {
        if (peer == job.processes().rank) {
            return TransportKind.SELF;
        } else if (job.processes().isForeign(peer)) {
            return foreign().linkTo(peer).kind;
        }
        return useShm && job.processes().isLocal(peer) ? TransportKind.SHM : TransportKind.UCX;
    }

    public Endpoint connect(int peer) {
        if (job.processes().isForeign(peer)) {
            return foreign().linkTo(peer);
        }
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

    /** See {@link Transport#keepsDeviceMemory}. */
    public boolean keepsDeviceMemory() {
        return far != null && far.keepsDeviceMemory();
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

    private static JobLayout learnLayout(Bootstrap bootstrap, List<byte[]> addresses, RankAddress own) {
        if (bootstrap.size <= SMALL_JOB) {
            return JobLayout.of(hostsOf(addresses, own));
        }
        byte[] summary =
                bootstrap.rank == 0 ? JobLayout.of(hostsOf(addresses, own)).encode() : new byte[0];
        return JobLayout.decode(bootstrap.exchange(summary).get(0), bootstrap.size);
    }

    /** Reads every address, and checks that it suits ours. */
    private static List<Host> hostsOf(List<byte[]> addresses, RankAddress own) {
        List<Host> hosts = new ArrayList<>();
        for (byte[] bytes : addresses) {
            RankAddress address = RankAddress.decode(bytes, hosts.size(), own.version());
            if (!address.transports().equals(own.transports())) {
                throw ErrorClass.NOT_SAME.error(
                        "%s must be the same on all ranks, but allows %s on rank %d and %s on this one",
                        TRANSPORTS.variable(), address.transports(), hosts.size(), own.transports());
            }
            hosts.add(address.host());
        }
        return hosts;
    }

    /** The ranks' doorbells, or else their attachments. It reads an address only when it is asked for that rank. */
    private static final class AddressPart extends AbstractList<byte[]> {
        private final List<byte[]> addresses;
        private final boolean doorbell;

        AddressPart(List<byte[]> addresses, boolean doorbell) {
            this.addresses = addresses;
            this.doorbell = doorbell;
        }

        @Override
        public byte[] get(int peer) {
            RankAddress address = RankAddress.decode(addresses.get(peer), peer, RondoVersion.VERSION);
            return doorbell ? address.doorbell() : address.attachment();
        }

        @Override
        public int size() {
            return addresses.size();
        }
    }
}
