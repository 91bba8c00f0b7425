package io.rondo.collective.device;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.cuda.GpuContext;

/**
 * A broadcast, an allgather or an all-to-all in one kernel on each GPU. That copies every block meant for the ranks
 * there straight out of its sender's buffer. A buffer with gaps is first packed, or last unpacked, on its own GPU.
 *
 * <p>Needs device buffers on one node; gives way to messages unless all buffers can be mapped. Cost: one launch, and one
 * copy of each block for each of its receivers.
 */
public final class MappedExchange implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Region input = sends(call, schedule.rank()) ? Region.join(call.inputs()) : Region.NONE;
        Region output = receives(call, schedule.rank()) ? Region.join(call.outputs()) : Region.NONE;
        Region leaving = schedule.contiguous(input);
        Region arriving = schedule.contiguous(output);
        schedule.copy(input, leaving);
        schedule.attempt(call, new Kernel(schedule, leaving, arriving, call), () -> schedule.copy(arriving, output));
    }

    private static boolean sends(Call call, int rank) {
        return call.kind() != CollectiveKind.BCAST || rank == call.root();
    }

    private static boolean receives(Call call, int rank) {
        return call.kind() != CollectiveKind.BCAST || rank != call.root();
    }

    private static final class Kernel extends MappedStep {
        private final Call call;

        Kernel(ScheduleBuilder schedule, Region input, Region output, Call call) {
            super(schedule, input, output);
            this.call = call;
        }

        @Override
        long offsetOfPart(int receiver) {
            return call.inputs().size() > 1 ? receiver * blockBytes() : 0;
        }

        @Override
        boolean accepts(Schedule run, int peer) {
            long blockBytes = blockBytes();
            long sent = sends(call, peer) ? blockBytes * call.inputs().size() : 0;
            long received = receives(call, peer) ? blockBytes * call.outputs().size() : 0;
            return ranks[peer].inputBytes == sent && ranks[peer].outputBytes == received;
        }

        @Override
        boolean writesTo(int peer) {
            return ranks[peer].worker == rank && receives(call, peer);
        }

        /** The copies of one block follow each other, so that the later ones find it in the GPU's cache. */
        @Override
        void launch(Schedule run, GpuContext on) {
            long blockBytes = blockBytes();
            long outputStride = call.outputs().size() > 1 ? blockBytes : 0;
            for (int sender = 0; sender < ranks.length; sender++) {
                for (int receiver = 0; receiver < ranks.length; receiver++) {
                    long from = ranks[sender].input + offsetOfPart(receiver);
                    long to = ranks[receiver].output + sender * outputStride;
                    if (sends(call, sender) && writesTo(receiver) && from != to) {
                        on.copyStream.copy(from, to, blockBytes);
                    }
                }
            }
        }

        private long blockBytes() {
            return sends(call, rank) ? input.size() / call.inputs().size() : output.size();
        }
    }
}
