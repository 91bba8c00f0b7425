package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ucx.GpuDirect.Abilities;
import java.util.List;

/** Reaches any rank through UCX. A peer that dies is left to the launcher, which ends the job. */
public final class UcxTransport implements Transport {
    private static final FrameHandler DISCARD = (peer, frame) -> {};
    private static final long DISCONNECT_NAP_NANOS = 10_000_000;

    private final ProcessTable processes;
    private final UcxContext context;
    private final Worker worker;
    private final GpuDirect gpuDirect;
    private final SendBuffers buffers;
    private final Arrivals arrivals;
    private final Transfers transfers;
    private final Endpoints endpoints;
    private final Events.Listener events = new Router();
    private FrameHandler handler = DISCARD;
    private boolean parted;
    private int closingEndpoints;
    private boolean closed;

    private UcxTransport(JobContext job, UcxContext context) {
        this.processes = job.processes();
        this.context = context;
        this.gpuDirect = new GpuDirect(job.settings(), job.notices(), Abilities.of(context));
        this.worker = context.createWorker(processes.rank());
        this.endpoints = new Endpoints(
                Wiring.of(context), worker, processes, job.exchange().apply(worker.address()));
        this.buffers = new SendBuffers(context, worker, processes.size());
        this.arrivals = new Arrivals(processes.size(), this::greet);
        this.transfers = new Transfers(worker);
    }

    /** Loads and starts UCX, and exchanges addresses. Every rank of the job calls this, or none does. */
    public static Transport open(JobContext job) {
        ProcessTable processes = job.processes();
        return new UcxTransport(job, UcxContext.open(job.settings(), processes.size(), processes.localSize()));
    }

    /** Lines that tell a user which UCX this host has and what it can use, or else why there is none. */
    public static List<String> describe(Settings settings) {
        try (UcxContext context = UcxContext.open(settings, 1, 1)) {
            Abilities abilities = Abilities.of(context);
            return List.of(
                    "version: " + Ucp.version(),
                    "transports and devices: " + String.join(", ", context.resources()),
                    "CUDA support: " + (abilities.cuda() ? "yes" : "no"),
                    "RDMA to GPU memory: " + (abilities.rdma() ? "yes" : "no"));
        } catch (RondoException e) {
            return List.of("not available: " + e.getMessage());
        }
    }

    @Override
    public TransportKind kind() {
        return TransportKind.UCX;
    }

    @Override
    public Endpoint connect(int peer) {
        UcxConnections endpoint = endpoints.to(peer);
        return new UcxEndpoint(
                processes.rank(), endpoint, buffers, new TagPath(processes.rank(), endpoint, transfers, gpuDirect));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Storing an unchanged reference would cost a collector's barrier.
    public boolean poll(FrameHandler frameHandler) {
        if (handler != frameHandler && !parted) {
            handler = frameHandler;
        }
        return worker.poll(events);
    }

    @Override
    public int prepareToSleep() {
        return worker.prepareToSleep();
    }

    @Override
    public boolean copiesLocallyAtOnce() {
        return context.resources().stream().anyMatch(resource -> resource.matches("(cma|knem|xpmem)/.*"));
    }

    @Override
    public void reconfigure(Settings settings) {
        gpuDirect.reconfigure(settings);
    }

    @Override
    public boolean isFlushed() {
        return worker.isFlushed() && buffers.inUse() == 0;
    }

    /** Frames that arrive from now on, such as returned credits, are dropped: they could not be answered. */
    @Override
    public void disconnect() {
        parted = true;
        handler = DISCARD;
        transfers.cancelAll();
        closingEndpoints += endpoints.disconnect(Tokens.DISCONNECT);
        int[] descriptor = new int[1];
        while (closingEndpoints > 0) {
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
        if (!closed) {
            closed = true;
            arrivals.close();
            worker.close();
            buffers.close();
            context.close();
        }
    }

    private void greet(int sender) {
        if (!parted) {
            endpoints.heardFrom(sender);
        }
    }

    private final class Router implements Events.Listener {
        @Override
        public void arrived(Memory message) {
            arrivals.accept(message, handler);
        }

        @Override
        public void ended(long token, int status) {
            if (token == Tokens.DISCONNECT) {
                // Whatever the status: a peer that closed first has had all that it needs.
                closingEndpoints--;
            } else if (token >= Tokens.FIRST_TRANSFER) {
                transfers.ended(token, status);
            } else if (token == Tokens.PARCEL) {
                worker.parcelEnded(parted ? Ucp.OK : status);
            } else if (status == Ucp.OK || parted) {
                buffers.give((int) token);
            } else {
                throw endpoints.to(buffers.holder((int) token)).failure(status);
            }
        }
    }
}
