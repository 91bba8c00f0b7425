package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.os.Linux;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.ucx.GpuDirect.Abilities;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reaches any rank through one UCP worker. A rank that dies is left to the launcher, which ends the job. A process of
 * another job is reached through a {@link UcxLink}, and may die alone.
 *
 * <p>The worker's callbacks only queue events, in batches that {@code ucx_worker.c} lays out like this:
 *
 * <pre>
 * batch: offset of the first event | end of the last | capacity | events...
 * event: token   | status               | the request
 *        ARRIVAL | the message's length | its address
 *        ARRIVAL | the message's length | 0           | the message, padded to 8
 * </pre>
 */
public final class UcxTransport implements Transport {
    // The tokens by which an event says which operation has ended. Those below these are the numbers of send buffers.
    static final long DISCONNECT = 1L << Integer.SIZE;
    static final long FIRST_TRANSFER = DISCONNECT + 1;

    private static final long ARRIVAL = -1;
    private static final int EVENT_WORDS = 3;
    private static final int EVENT_BYTES = EVENT_WORDS * Long.BYTES;
    private static final FrameHandler DISCARD = (peer, frame) -> {};
    private static final long DISCONNECT_NAP_NANOS = 10_000_000;

    // What the endpoints share.
    final long worker;
    final ProcessTable processes;
    final GpuDirect gpuDirect;
    final SendBuffers buffers;
    final RegistrationCache registrations;
    final TagTransfers transfers = new TagTransfers(this);
    final ConnectionPolicy policy;
    final boolean hasTcp;

    /** The context that must be current while UCX works, for as long as it touches device memory. */
    @Nullable
    DeviceContext device;

    private final UcxContext context;
    /** Null if UCX wakes us itself. */
    private final @Nullable NapTimer naps;

    private final byte[] address;
    private final List<byte[]> addresses;
    /** By peer, each opened on first use. */
    private @Nullable UcxEndpoint[] endpoints;

    private final Memory batch = new Memory();
    private final Memory message = new Memory();
    private final long[] event = new long[EVENT_WORDS];
    private final LongSupplier pollCall;
    private boolean disconnected;
    private int closingConnections;

    private UcxTransport(JobContext job, UcxContext context, boolean forJob) {
        this.context = context;
        processes = job.processes();
        gpuDirect = new GpuDirect(job.settings(), job.notices(), Abilities.of(context));
        registrations = UcxRegistrar.newCache(context, job.settings());
        naps = context.wakesUp() ? null : new NapTimer();
        worker = Ucp.require(Ucp.createWorker(context.handle()), "create a worker");
        pollCall = () -> Ucp.poll(worker);
        policy = ConnectionPolicy.of(context);
        hasTcp = UcxContext.hasTcp(context.resources());
        byte[] own = Ucp.address(worker);
        if (own == null) {
            throw ErrorClass.OTHER.error("UCX cannot tell this rank's address");
        }
        address = own;
        addresses = forJob ? job.exchange().apply(address) : List.of();
        endpoints = new UcxEndpoint[processes.size()];
        buffers = new SendBuffers(context, processes.size());
        // Kept for good by the immediate path.
        int spare = buffers.take(processes.rank);
        Ucp.lendBuffer(worker, buffers.address(spare), buffers.registration(spare));
    }

    /** Loads and starts UCX, and exchanges addresses. Every rank of the job calls this, or none does. */
    public static Transport open(JobContext job) {
        return open(job, true);
    }

    /** Unless {@code forJob}, one rank does so alone, to reach processes of other jobs. */
    public static UcxTransport open(JobContext job, boolean forJob) {
        ProcessTable processes = job.processes();
        int onMachine = processes.machineRanks().length;
        // Another job that needs UCX may well be in a container beside ours.
        boolean inContainers = !forJob || onMachine > processes.localSize();
        return new UcxTransport(
                job, UcxContext.open(job.settings(), processes.size(), onMachine, inContainers), forJob);
    }

    /** What another process connects to. */
    public byte[] address() {
        return address;
    }

    /** Lines that tell a user which UCX this host has and what it can use, or else why there is none. */
    public static List<String> describe(Settings settings) {
        try (UcxContext context = UcxContext.open(settings, 1, 1, false)) {
            return List.of(
                    "version: " + Ucp.version(),
                    "transports and devices: " + String.join(", ", context.resources()),
                    "CUDA support: " + (Ucp.supportsCuda(context.handle()) ? "yes" : "no"),
                    "wake-up: " + (context.wakesUp() ? "by events" : "none, so a waiting rank takes short naps"));
        } catch (RondoException e) {
            return List.of("not available: " + e.getMessage());
        }
    }

    /** What UCX has chosen for the way to a peer, in words. */
    public String describeLanes(int peer) {
        Lanes lanes = connect(peer).lanes();
        return lanes + "; device memory is " + gpuDirect.describe(lanes);
    }

    /** Whether messages to a peer take TCP although this host has an RDMA adapter. */
    public boolean bypassesRdma(int peer) {
        return UcxContext.hasRdma(context.resources())
                && connect(peer).lanes().messages().stream().allMatch(lane -> lane.startsWith("tcp/"));
    }

    /** A line for {@code RONDO_STATS}. */
    public String statistics() {
        return registrations.statistics();
    }

    @Override
    public UcxEndpoint connect(int peer) {
        UcxEndpoint endpoint = endpoints[peer];
        if (endpoint == null) {
            endpoint = new UcxEndpoint(this, peer, addresses.get(peer), processes.rank);
            endpoints[peer] = endpoint;
        }
        return endpoint;
    }

    @Override
    public boolean poll(FrameHandler handler) {
        long address = Ucp.require(call(pollCall), "exchange messages");
        if (address == 0) {
            return false;
        }
        if (naps != null) {
            naps.reset();
        }
        batch.wrapAddress(MemoryKind.NATIVE, address, EVENT_BYTES, null).getLongs(0, event, EVENT_WORDS);
        batch.wrapAddress(MemoryKind.NATIVE, address + EVENT_BYTES, event[1], null);
        for (long at = event[0]; at < batch.size(); ) {
            batch.getLongs(at, event, EVENT_WORDS);
            at += EVENT_BYTES;
            long token = event[0];
            long value = event[1];
            if (token == ARRIVAL) {
                long start = event[2] != 0 ? event[2] : batch.address() + at;
                at += event[2] != 0 ? 0 : (value + Long.BYTES - 1) & -Long.BYTES;
                arrived(message.wrapAddress(MemoryKind.NATIVE, start, value, null), handler);
            } else {
                ended(token, (int) value);
            }
        }
        return true;
    }

    @Override
    public int prepareToSleep() {
        registrations.sweepNowAndThen();
        if (naps != null) {
            return naps.start();
        }
        int status = Ucp.arm(worker);
        if (status == Ucp.BUSY) {
            return Pollable.STAY_AWAKE;
        }
        return (int) Ucp.require(status == Ucp.OK ? Ucp.eventDescriptor(worker) : status, "wait for events");
    }

    @Override
    public long nativeHandle() {
        return worker;
    }

    @Override
    public void reconfigure(Settings settings) {
        gpuDirect.reconfigure(settings);
    }

    @Override
    public boolean isFlushed() {
        return disconnected || (buffers.inUse() == 1 && Ucp.isFlushed(worker));
    }

    @Override
    public boolean keepsDeviceMemory() {
        return registrations.keepsDeviceMemory();
    }

    /** Frames that arrive from now on are dropped: they could not be answered. */
    @Override
    public void disconnect() {
        disconnected = true;
        transfers.cancelAll(null);
        for (UcxEndpoint endpoint : endpoints) {
            closingConnections += endpoint == null ? 0 : endpoint.disconnect();
        }
        int[] descriptor = new int[1];
        while (closingConnections > 0) {
            if (!poll(DISCARD)) {
                descriptor[0] = prepareToSleep();
                if (descriptor[0] < 0) {
                    Linux.yieldCore();
                } else {
                    Linux.awaitReadable(descriptor, 1, DISCONNECT_NAP_NANOS);
                }
            }
        }
    }

    @Override
    public void close() {
        for (UcxEndpoint endpoint : endpoints) {
            if (endpoint != null) {
                endpoint.close();
            }
        }
        call(() -> {
            Ucp.destroyWorker(worker);
            return Ucp.OK;
        });
        buffers.close();
        registrations.close();
        if (naps != null) {
            naps.close();
        }
        context.close();
    }

    /** Connects to a process of another job, which knows this one by {@code ownNumber}. */
    UcxEndpoint link(int peer, byte[] peerAddress, int ownNumber) {
        endpoints = peer < endpoints.length ? endpoints : Arrays.copyOf(endpoints, 2 * peer);
        buffers.makeRoomFor(peer);
        UcxEndpoint endpoint = new UcxEndpoint(this, peer, peerAddress, ownNumber);
        endpoints[peer] = endpoint;
        return endpoint;
    }

    void unlink(int peer) {
        UcxEndpoint endpoint = connect(peer);
        endpoints[peer] = null;
        transfers.cancelAll(endpoint);
        closingConnections += endpoint.disconnect();
        endpoint.close();
    }

    /** Makes a call that may touch device memory. */
    long call(LongSupplier call) {
        return device == null ? call.getAsLong() : device.call(call);
    }

    /**
     * A peer's first frame is answered with an endpoint even if nothing is to be sent. UCX 1.13 polls and arms only
     * the interfaces that an endpoint uses; active messages on the others take a detour through its background thread,
     * and can fail to end a sleep.
     */
    private void arrived(Memory message, FrameHandler handler) {
        int label = Sequencer.labelOf(message);
        int peer = Sequencer.senderOf(label);
        if (peer >= endpoints.length) {
            throw ErrorClass.INTERN.error(
                    "UCX delivered a message from rank %d in a job of %d", peer, endpoints.length);
        }
        // A link that we have closed may still be sent to.
        if (!disconnected && !(processes.isForeign(peer) && endpoints[peer] == null)) {
            UcxEndpoint endpoint = connect(peer);
            endpoint.reconnectIfProvisional();
            endpoint.sequencer.accept(message, label, handler);
        }
    }

    private void ended(long token, int status) {
        if (token == DISCONNECT) {
            // Whatever the status: a peer that closed first has had all that it needs.
            closingConnections--;
        } else if (token >= FIRST_TRANSFER) {
            transfers.ended(token, status);
        } else if (status == Ucp.OK || disconnected || processes.isForeign(buffers.holder((int) token))) {
            buffers.give((int) token);
        } else {
            throw connect(buffers.holder((int) token)).failure(status);
        }
    }
}
