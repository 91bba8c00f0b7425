package io.rondo.collective.device;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.ReduceKernel;

/**
 * A reduce, an allreduce or a reduce-scatter in one kernel on each GPU. That reads its share of every input, reduces it
 * in rank order, and writes it straight into the outputs.
 *
 * <p>Needs device buffers on one node; gives way to messages unless the operation is predefined and all buffers are
 * without gaps and can be mapped. Cost: one launch, with each byte of the inputs read once and each byte
 * of the outputs written once.
 */
public final class MappedReduction implements Algorithm {
    public static final String NAME = "cuda_ipc";

    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        boolean scatters = call.kind() == CollectiveKind.REDUCE_SCATTER;
        // A rank whose elements have gaps exposes nothing, which makes all give way.
        boolean plain = call.input().hasPlainElements();
        Region input = plain ? Region.join(call.inputs()) : Region.NONE;
        Region output = plain ? call.output() : Region.NONE;
        // In place, a rank's part would land on operands of rank 0's part that may not have been read yet.
        boolean overwrites = scatters && schedule.rank() > 0 && input.place() == output.place();
        Region result = overwrites ? schedule.scratchLike(output) : output;
        schedule.attempt(
                call,
                new Kernel(schedule, schedule.contiguous(input), schedule.contiguous(result), scatters),
                () -> schedule.copy(result, output));
    }

    private static final class Kernel extends MappedStep {
        private final boolean scatters;

        Kernel(ScheduleBuilder schedule, Region input, Region output, boolean scatters) {
            super(schedule, input, output);
            this.scatters = scatters;
        }

        @Override
        boolean accepts(Schedule run, int peer) {
            return run.reduction() instanceof PredefinedReduction && ranks[peer].inputBytes == input.size();
        }

        @Override
        long offsetOfPart(int receiver) {
            long offset = 0;
            for (int peer = 0; scatters && peer < receiver; peer++) {
                offset += ranks[peer].outputBytes;
            }
            return offset;
        }

        @Override
        boolean writesTo(int peer) {
            return true;
        }

        @Override
        void launch(Schedule run, GpuContext on) {
            int workers = workersBelow(ranks.length);
            long from = startOfShare(workersBelow(rank), workers);
            long to = startOfShare(workersBelow(rank) + 1, workers);
            if (from == to) {
                return;
            }
            ReduceKernel reducer = on.reducer;
            long position = 0;
            for (RankBuffers buffers : ranks) {
                reducer.source(buffers.input);
                if (buffers.outputBytes > 0) {
                    reducer.target(buffers.output, position, buffers.outputBytes);
                }
                position += scatters ? buffers.outputBytes : 0;
            }
            PredefinedReduction reduction = (PredefinedReduction) run.reduction();
            reducer.launch(reduction.operator().ordinal(), reduction.type().ordinal(), from, to);
        }

        private int workersBelow(int limit) {
            int workers = 0;
            for (int peer = 0; peer < limit; peer++) {
                workers += ranks[peer].worker == peer ? 1 : 0;
            }
            return workers;
        }

        private long startOfShare(int share, int shares) {
            long bytes = input.size();
            long words = (bytes + ReduceKernel.WORD_BYTES - 1) / ReduceKernel.WORD_BYTES;
            return Math.min(bytes, words * share / shares * ReduceKernel.WORD_BYTES);
        }
    }
}
