package io.rondo.collective.schedule;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedOperation;
import io.rondo.transport.cudaipc.EnqueuedCall;
import io.rondo.transport.cudaipc.PeerAccess;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A collective that is enqueued on a stream. Its ordinary schedule runs on staging memory, so the other ranks may make the
 * call in any form. On one node that memory is on the GPU, and if all ranks have enqueued the call, the schedule only tells
 * each stream where the others stage their inputs. Otherwise it is on the host, where the schedule needs no GPU.
 */
public final class EnqueuedCollective extends EnqueuedOperation {
    /** What a kernel can read from. */
    private static final int MOST_SOURCES = 32;

    private static final long UNSTAGED_PATIENCE_NANOS = 10_000_000_000L;

    private final CommState comm;
    private final CollectiveArguments arguments = new CollectiveArguments();
    private final Function<CollectiveArguments, Operation> starter;
    private final Side input;
    private final Side output;

    /** Set if NCCL is to launch on the stream itself. The call then waits for that, since the stream does not. */
    private final @Nullable Launch launch;

    private boolean onGpu;
    private boolean staged;

    /** Whether the schedule is told nothing of the stream, and so launches for itself and for the ranks that are blind to it. */
    private boolean asOrdinary;

    private boolean running;

    /** What the call reads, or what it writes, and the staging memory that stands in for that. */
    private final class Side {
        final BufferArgument buffer;
        final boolean present;
        final Payload data = new Payload();

        /** A reduction keeps its layout, and all else is packed. */
        final Region region;

        @Nullable
        Memory staging;

        Side(BufferArgument buffer, boolean used) {
            this.buffer = buffer;
            present = used && buffer.blocks > 0;
            if (present) {
                checkReachable(buffer.bindAll(data));
            }
            region = arguments.kind.reduces()
                    ? Region.inScratch(Region.Place.SCRATCH, 0, data.layout(), data.count())
                    : new Region(Region.Place.SCRATCH, 0, Layout.BYTE, data.bytes());
        }

        long room() {
            return data.bytes() == 0 ? 0 : EnqueuedCall.roomFor(region.scratchEnd());
        }

        /** Returns false if there is no staging memory. */
        boolean takeStaging() {
            staging = room() == 0 ? null : call.takeStaging(room(), onGpu);
            return staging != null || room() == 0;
        }

        void moveArgument() {
            if (present) {
                buffer.moveTo(staging != null ? staging : new Memory(), region.offset(), !arguments.kind.reduces());
            }
        }
    }

    private final class Launch extends Operation {
        void end() {
            complete();
        }

        @Override
        public void checkPeers() {
            EnqueuedCollective.this.checkPeers();
        }

        @Override
        public String describe() {
            return "the other ranks to make the call, which NCCL is to run: " + EnqueuedCollective.this.describe();
        }
    }

    /** Copies the arguments. The starter runs them as a nonblocking call. */
    public EnqueuedCollective(
            CommState comm,
            CollectiveArguments given,
            long stream,
            boolean byNccl,
            Function<CollectiveArguments, Operation> starter) {
        this.comm = comm;
        this.starter = starter;
        arguments.copyFrom(given);
        CollectiveKind kind = arguments.kind;
        if (kind == CollectiveKind.BCAST) {
            boolean sends = arguments.root == (comm.remote == null ? comm.local.rank : CollectiveArguments.ROOT);
            input = new Side(arguments.receive, sends);
            output = new Side(arguments.receive, !sends);
        } else {
            if (arguments.send.blocks == 0 && comm.remote == null && !byNccl) {
                arguments.send.takeInPlaceInput(
                        arguments.receive, kind == CollectiveKind.ALLGATHER ? comm.local.rank : -1);
            }
            input = new Side(arguments.send, true);
            output = new Side(arguments.receive, true);
        }
        launch = byNccl ? new Launch() : null;
        if (byNccl) {
            arguments.stream = stream;
        }
    }

    @Override
    protected void plan() {
        if (launch != null) {
            return;
        }
        CollectiveKind kind = arguments.kind;
        int ranks = comm.local.size();
        onGpu = comm.remote == null
                && ranks <= MOST_SOURCES
                && comm.sharingRanks().length == ranks
                && (!kind.reduces()
                        || (arguments.reduction instanceof PredefinedReduction && input.region.hasPlainElements()))
                && ranksWith(PeerAccess.CANNOT_MAP) == 0;
        asOrdinary = onGpu && ranksWith(PeerAccess.BLIND) > 0;
        readers = onGpu ? ranks : 0;
        sources = output.room() == 0 ? 0 : onGpu && kind != CollectiveKind.BCAST ? ranks : 1;
        gpuBytes = onGpu ? input.room() + output.room() : 0;
        hostBytes = onGpu ? 0 : input.room() + output.room();
    }

    @Override
    public boolean awaitsMatch() {
        return running && staged && onGpu;
    }

    @Override
    protected boolean mayNeedLaunches() {
        return running
                && gpuBytes + hostBytes > 0
                && (!staged || (onGpu && (asOrdinary || call.isDeclined() || ranksWith(PeerAccess.MAPS) < readers)));
    }

    /** Such long vectors are a training loop's, whose ranks begin far apart and then load kernels. */
    @Override
    protected long patienceNanos() {
        return staged ? super.patienceNanos() : UNSTAGED_PATIENCE_NANOS;
    }

    @Override
    protected void start() {
        staged = gpuBytes + hostBytes > 0 && input.takeStaging() && output.takeStaging();
        if (staged) {
            stage();
            deliver();
            input.moveArgument();
            output.moveArgument();
            arguments.enqueued = asOrdinary ? null : call;
        } else {
            workInPlace();
        }
        running = true;
        startPart(() -> starter.apply(arguments));
    }

    @Override
    protected void onEnd(int part, boolean arrived) {
        running = false;
        if (launch != null) {
            launch.end();
        } else if (!staged) {
            call.letGo();
        }
        Memory result = arrived ? output.staging : null;
        for (int source = 0; staged && source < sources; source++) {
            if (!call.isConnected(source)) {
                call.open(source, result == null ? null : partOf(result, source));
            }
        }
    }

    @Override
    protected Operation awaitedByCaller() {
        return launch != null ? launch : Operation.DONE;
    }

    @Override
    protected boolean runsCollective() {
        return running;
    }

    private int ranksWith(PeerAccess access) {
        int ranks = 0;
        for (int rank = 0; rank < comm.local.size(); rank++) {
            ranks += stream.accessOf(comm.local.peer(rank)) == access ? 1 : 0;
        }
        return ranks;
    }

    /** The schedule gets the program's buffers, which wait for the stream to get to the call. */
    private void workInPlace() {
        for (int source = 0; source < sources; source++) {
            call.deliver(source, new Payload());
            call.open(source, null);
        }
        for (BufferArgument buffer : new BufferArgument[] {arguments.send, arguments.receive}) {
            if (buffer.onDevice) {
                call.tie(buffer.memory);
            }
        }
        if (launch == null) {
            call.hold();
        }
    }

    private void stage() {
        Memory staging = input.staging;
        Payload data = input.data;
        if (staging == null) {
            return;
        } else if (arguments.kind.reduces()) {
            Payload withGaps = Payload.of(data.memory.slice(data.start(), data.end() - data.start()));
            long start = input.region.offset() + data.start() - data.offset();
            call.stage(withGaps, staging.slice(start, withGaps.bytes()));
            call.tie(staging);
        } else {
            call.stage(data, staging);
        }
        for (int reader = 0; reader < readers; reader++) {
            call.addReader(reader, comm.local.peer(reader));
        }
    }

    private void deliver() {
        Payload data = output.data;
        for (int rank = 0; sources > 0 && onGpu && rank < comm.local.size(); rank++) {
            call.expect(comm.local.peer(rank));
        }
        if (sources > 0 && onGpu && arguments.reduction instanceof PredefinedReduction reduction) {
            call.deliverReduced(reduction.operator().ordinal(), reduction.type().ordinal(), data);
        } else if (sources > 0 && arguments.kind.reduces()) {
            call.deliverInLayout(0, data, output.region.offset());
        } else {
            Payload block = new Payload();
            for (int source = 0; source < sources; source++) {
                long count = data.count() / sources;
                long offset = data.offset() + source * count * data.layout().extent();
                call.deliver(source, block.set(data.memory, offset, data.layout(), count));
            }
        }
    }

    /** What a source is if the schedule has written the result: its block, or for a reduction the only operand. */
    private @Nullable Memory partOf(Memory result, int source) {
        if (arguments.kind.reduces()) {
            return source == 0 ? result : null;
        }
        long bytes = output.data.bytes() / sources;
        return result.slice(source * bytes, bytes);
    }
}
