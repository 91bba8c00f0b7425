package io.rondo.collective.device;

import io.rondo.collective.nccl.NcclCommunicator;
import io.rondo.collective.nccl.NcclQueue;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.VotingBranch;
import io.rondo.collective.segment.CollectiveSegment.Answer;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Driver;
import io.rondo.cuda.Nccl;
import io.rondo.cuda.Nccl.Function;
import io.rondo.cuda.Nccl.Primitive;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leaves a collective to NCCL. A buffer with gaps is first packed, or last unpacked, on its own GPU.
 * An enqueued call is launched on the program's stream.
 *
 * <p>Needs device buffers, and a GPU for each rank; gives way to the next best algorithm unless NCCL can serve the call on
 * all ranks. Cost: NCCL's, and 2 α lg p to agree on that and on the call's place in the {@link NcclQueue}.
 */
public final class NcclCollective implements Algorithm {
    public static final String NAME = "nccl";

    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        boolean bcast = call.kind() == CollectiveKind.BCAST;
        boolean isRoot = schedule.rank() == call.root();
        Region input = bcast && !isRoot ? Region.NONE : Region.join(call.inputs());
        Region output = bcast && isRoot ? Region.NONE : Region.join(call.outputs());
        // In place, NCCL would leave a rank's part of a reduce-scatter where its operands were.
        boolean moves =
                call.kind() == CollectiveKind.REDUCE_SCATTER && schedule.rank() > 0 && input.place() == output.place();
        Region leaving = schedule.packed(input);
        Region arriving = moves ? schedule.scratchBytes(output.bytes()) : schedule.packed(output);
        schedule.copy(input, leaving);
        schedule.attemptNccl(
                call, new Launch(call, schedule.rank(), leaving, arriving), () -> schedule.copy(arriving, output));
    }

    @Override
    public boolean votes() {
        return true;
    }

    /** Whether NCCL has a call's reduction, if that has one. */
    public static boolean computes(@Nullable Reduction reduction) {
        return reduction == null || typeOf(reduction) != null;
    }

    /**
     * NCCL's name for the numbers of a reduction; null if it does not compute what we do. Its minimum and maximum of reals
     * pass over NaNs. A sum of complex numbers is one of twice as many reals.
     */
    private static Nccl.@Nullable Type typeOf(Reduction reduction) {
        if (!(reduction instanceof PredefinedReduction predefined)) {
            return null;
        }
        Operator operator = predefined.operator();
        boolean sum = operator == Operator.SUM;
        boolean arithmetic = sum || operator == Operator.PROD;
        boolean known = arithmetic || operator == Operator.MIN || operator == Operator.MAX;
        return switch (predefined.type()) {
            case UINT8, INT32, INT64 ->
                known ? Nccl.Type.valueOf(predefined.type().name()) : null;
            case FLOAT16, BFLOAT16, FLOAT, DOUBLE ->
                arithmetic ? Nccl.Type.valueOf(predefined.type().name()) : null;
            case FLOAT_COMPLEX -> sum ? Nccl.Type.FLOAT : null;
            case DOUBLE_COMPLEX -> sum ? Nccl.Type.DOUBLE : null;
            default -> null;
        };
    }

    /** Waits for all ranks, sets NCCL up if need be, agrees on a time in the queue, and waits for the kernel to end. */
    private static final class Launch extends VotingBranch {
        /** In place of a time, from a rank whose buffers NCCL cannot use. */
        private static final long UNABLE = Long.MAX_VALUE;

        private final Call call;
        private final int rank;
        private final Region inputRegion;
        private final Region outputRegion;
        private boolean proposed;
        private NcclQueue.@Nullable Entry entry;

        /** The regions are plain bytes. */
        Launch(Call call, int rank, Region input, Region output) {
            super(NAME);
            this.call = call;
            this.rank = rank;
            this.inputRegion = input;
            this.outputRegion = output;
        }

        @Override
        protected Answer ask(Schedule run) {
            if (!proposed) {
                Answer answer = propose(run);
                if (answer != Answer.YES) {
                    return ended(answer);
                }
                proposed = true;
            }
            NcclQueue.Entry queued = entry;
            if (queued == null || !queued.isAgreed()) {
                Answer answer = findMaximum(run, queued == null ? UNABLE : queued.time());
                if (answer != Answer.YES) {
                    return ended(answer);
                } else if (queued == null || maximum() == UNABLE) {
                    return decline(run, "needs aligned buffers on the GPU that the communicator first used");
                }
                queued.agree(maximum());
                run.count(run.resources.counter(call.kind(), NAME), call.bytes());
                run.noteProgress();
            }
            return queued.isDone() ? ended(Answer.YES) : Answer.NOT_YET;
        }

        @Override
        protected boolean stop() {
            if (entry != null) {
                entry.withdraw();
            }
            entry = null;
            proposed = false;
            return super.stop();
        }

        @Override
        protected String awaited() {
            if (entry != null && entry.isAgreed()) {
                return entry.awaited();
            }
            return isBetweenRounds() ? "all ranks to try NCCL out" : super.awaited();
        }

        /** After a yes, this rank has an entry in the queue unless it is unable. */
        private Answer propose(Schedule run) {
            Nccl.Type type = call.kind().reduces() ? typeOf(run.reduction()) : Nccl.Type.UINT8;
            if (type == null) {
                return decline(run, "does not have this operation on this type");
            }
            // Scratch memory is copied and given back by the host, which must then wait for the kernel.
            boolean direct =
                    inputRegion.place() != Region.Place.SCRATCH && outputRegion.place() != Region.Place.SCRATCH;
            // On NCCL's thread, the handle of a thread's own stream would name another stream.
            long stream = direct && run.stream() != Driver.PER_THREAD_STREAM ? run.stream() : PointerCache.NO_STREAM;
            Answer ready = allAreReady(run, stream == PointerCache.NO_STREAM);
            if (ready != Answer.YES) {
                return ready;
            }
            NcclCommunicator communicator = run.nccl();
            Answer usable = communicator.setUp(run.gpu());
            if (usable != Answer.YES) {
                return usable == Answer.NO ? decline(run, "cannot be used: " + communicator.obstacle()) : usable;
            }
            long from = addressOf(run, inputRegion, type);
            long to = addressOf(run, outputRegion, type);
            if (from != UNABLE && to != UNABLE) {
                Nccl.Op op = call.kind().reduces()
                        ? Nccl.Op.valueOf(((PredefinedReduction) run.reduction())
                                .operator()
                                .name())
                        : Nccl.Op.SUM;
                entry = run.resources
                        .nccl()
                        .queue
                        .propose(communicator, run.number(), primitives(from, to, type, op), stream);
            }
            return Answer.YES;
        }

        /** 0 for an empty region. */
        private static long addressOf(Schedule run, Region region, Nccl.Type type) {
            Memory span = new Memory();
            run.view(region, span);
            if (span.size() == 0) {
                return 0;
            }
            boolean usable =
                    span.onDevice() && run.nccl().isOn(DeviceRegion.of(span).gpu()) && span.address() % type.bytes == 0;
            return usable ? span.address() : UNABLE;
        }

        private List<Primitive> primitives(long from, long to, Nccl.Type type, Nccl.Op op) {
            List<Region> blocks = call.inputs();
            long count = call.input().bytes() / type.bytes;
            List<Primitive> calls = new ArrayList<>();
            switch (call.kind()) {
                case ALLREDUCE -> calls.add(new Primitive(Function.ALL_REDUCE, from, to, count, type, op, 0));
                case REDUCE -> calls.add(new Primitive(Function.REDUCE, from, to, count, type, op, call.root()));
                case ALLGATHER -> calls.add(new Primitive(Function.ALL_GATHER, from, to, count, type, op, 0));
                case BCAST -> {
                    long data = rank == call.root() ? from : to;
                    calls.add(new Primitive(Function.BROADCAST, data, data, call.bytes(), type, op, call.root()));
                }
                case ALLTOALL -> {
                    for (int peer = 0; peer < blocks.size(); peer++) {
                        calls.add(new Primitive(Function.SEND, from + peer * count, 0, count, type, op, peer));
                        calls.add(new Primitive(Function.RECEIVE, 0, to + peer * count, count, type, op, peer));
                    }
                }
                default -> {
                    if (blocks.stream()
                            .allMatch(block -> block.count() == call.input().count())) {
                        return List.of(new Primitive(Function.REDUCE_SCATTER, from, to, count, type, op, 0));
                    }
                    // NCCL scatters only equal parts.
                    long[] starts = Region.starts(blocks, Region::bytes);
                    for (int root = 0; root < blocks.size(); root++) {
                        long part = blocks.get(root).bytes() / type.bytes;
                        if (part > 0) {
                            calls.add(new Primitive(Function.REDUCE, from + starts[root], to, part, type, op, root));
                        }
                    }
                }
            }
            return calls;
        }

        private Answer decline(Schedule run, String reason) {
            run.resources.selector.warnIfForced(call.kind(), NAME, reason);
            return ended(Answer.NO);
        }
    }
}
