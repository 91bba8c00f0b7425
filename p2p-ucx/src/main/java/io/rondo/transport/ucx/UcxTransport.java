package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.ucx.GpuDirect.Abilities;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reaches any rank through UCX. A peer that dies is left to the launcher, which ends the job. */
public final class UcxTransport implements Transport {
    private static final FrameHandler DISCARD = (peer, frame) -> {};
    private static final long DISCONNECT_NAP_NANOS = 10_000_000;

    // What the endpoints share.
    final UcxWorker worker;
    final GpuDirect gpuDirect;
    final SendBuffers buffers;
    final TagTransfers transfers;
    final ConnectionPolicy policy;

    private final ProcessTable processes;
    private final UcxContext context;
    private final List<byte[]> addresses;
    /** By peer, each opened on first use. */
    private final @Nullable UcxEndpoint[] endpoints;

    private final UcxWorker.Listener events = new EventRouter();
    private FrameHandler handler = DISCARD;
    private boolean disconnected;
    private int closingConnections;
    private boolean closed;

    private UcxTransport(JobContext job, UcxContext context) {
        this.context = context;
        processes = job.processes();
        gpuDirect = new GpuDirect(job.settings(), job.notices(), Abilities.of(context));
        worker = context.createWorker();
        policy = ConnectionPolicy.of(context);
        addresses = job.exchange().apply(worker.address());
        endpoints = new UcxEndpoint[processes.size()];
        buffers = new SendBuffers(context, processes.size());
        // Kept for good by the immediate path.
        int spare = buffers.take(processes.rank());
        Ucp.lendBuffer(worker.handle, buffers.address(spare), buffers.registration(spare));
        transfers = new TagTransfers(worker);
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
    public Endpoint connect(int peer) {
        return endpointTo(peer);
    }

    private UcxEndpoint endpointTo(int peer) {
        UcxEndpoint endpoint = endpoints[peer];
        if (endpoint == null) {
            endpoint = new UcxEndpoint(this, processes, peer, addresses.get(peer));
            endpoints[peer] = endpoint;
        }
        return endpoint;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Storing an unchanged reference would cost a collector's barrier.
    public boolean poll(FrameHandler frameHandler) {
        if (handler != frameHandler && !disconnected) {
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
    public long nativeHandle() {
        return worker.handle;
    }

    @Override
    public void reconfigure(Settings settings) {
        gpuDirect.reconfigure(settings);
    }

    @Override
    public boolean isFlushed() {
        return disconnected || (buffers.inUse() == 1 && Ucp.isFlushed(worker.handle));
    }

    /** Frames that arrive from now on, such as returned credits, are dropped: they could not be answered. */
    @Override
    public void disconnect() {
        disconnected = true;
        handler = DISCARD;
        transfers.cancelAll();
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
        if (!closed) {
            closed = true;
            for (UcxEndpoint endpoint : endpoints) {
                if (endpoint != null) {
                    endpoint.close();
                }
            }
            worker.close();
            buffers.close();
            context.close();
        }
    }

    private final class EventRouter implements UcxWorker.Listener {
        /**
         * A peer's first frame is answered with an endpoint even if nothing is to be sent. UCX 1.13 polls and arms only
         * the interfaces that an endpoint uses; active messages on the others take a detour through its background thread,
         * and can fail to end a sleep.
         */
        @Override
        public void arrived(Memory message) {
            int label = Sequencer.labelOf(message);
            int peer = Sequencer.senderOf(label);
            if (peer >= endpoints.length) {
                throw ErrorClass.INTERN.error(
                        "UCX delivered a message from rank %d in a job of %d", peer, endpoints.length);
            }
            if (!disconnected) {
                UcxEndpoint endpoint = endpointTo(peer);
                endpoint.reconnectIfProvisional();
                endpoint.sequencer.accept(message, label, handler);
            }
        }

        @Override
        public void ended(long token, int status) {
            if (token == UcxWorker.DISCONNECT) {
                // Whatever the status: a peer that closed first has had all that it needs.
                closingConnections--;
            } else if (token >= UcxWorker.FIRST_TRANSFER) {
                transfers.ended(token, status);
            } else if (status == Ucp.OK || disconnected) {
                buffers.give((int) token);
            } else {
                throw endpointTo(buffers.holder((int) token)).failure(status);
            }
        }
    }
}
