package io.rondo.collective.device;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.pattern.Parts;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Need;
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
public final class MappedExchange extends Algorithm {
    public MappedExchange() {
        super("cuda_ipc", Need.SHARED_MEMORY, Need.DEVICE_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        Region input = sends(call, plan.rank()) ? Parts.joined(call.inputs()) : Region.NONE;
        Region output = receives(call, plan.rank()) ? Parts.joined(call.outputs()) : Region.NONE;
        Region leaving = plan.packed(input);
        Region arriving = plan.packed(output);
        plan.copy(input, leaving);
        plan.attempt(call, board -> new Work(board, leaving, arriving, call), () -> plan.copy(arriving, output));
    }

    private static boolean sends(Call call, int rank) {
        return call.kind() != CollectiveKind.BCAST || rank == call.root();
    }

    private static boolean receives(Call call, int rank) {
        return call.kind() != CollectiveKind.BCAST || rank != call.root();
    }

    private static final class Work extends Meeting {
        private final Call call;
        private final long blockBytes;

        /** The distance between the blocks for two ranks in an input, and between those from two in an output. */
        private final long inputStride;

        private final long outputStride;

        Work(CollectiveSegment board, Region input, Region output, Call call) {
            super(board, input, output);
            this.call = call;
            this.blockBytes = call.bytes();
            this.inputStride = call.inputs().size() > 1 ? blockBytes : 0;
            this.outputStride = call.outputs().size() > 1 ? blockBytes : 0;
        }

        @Override
        boolean accepts(Schedule run, int peer) {
            long sent = sends(call, peer) ? blockBytes * call.inputs().size() : 0;
            long received = receives(call, peer) ? blockBytes * call.outputs().size() : 0;
            return offers[peer].inputBytes == sent && offers[peer].outputBytes == received;
        }

        @Override
        boolean writesTo(int peer) {
            return offers[peer].worker == rank && receives(call, peer);
        }

        /** The copies of one block follow each other, so that the later ones find it in the GPU's cache. */
        @Override
        void launch(Schedule run, GpuContext on) {
            for (int sender = 0; sender < offers.length; sender++) {
                for (int receiver = 0; receiver < offers.length; receiver++) {
                    long from = offers[sender].input + receiver * inputStride;
                    long to = offers[receiver].output + sender * outputStride;
                    if (sends(call, sender) && writesTo(receiver) && from != to) {
                        on.copyStream().copy(from, to, blockBytes);
                    }
                }
            }
        }
    }
}
