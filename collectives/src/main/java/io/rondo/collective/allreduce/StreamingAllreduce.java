package io.rondo.collective.allreduce;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Works as aggregation inside a network does (SwitchML), with some of the ranks as the switches. All ranks stream chunks
 * of a fixed size to the aggregators, which take the chunks in turn. An aggregator collects a chunk in one of a few slots,
 * reduces it in rank order, and sends it back to all. A rank sends a new chunk only when the one a window earlier has come
 * back, and that is what bounds the slots.
 *
 * <p>Serves any call. Cost, with a aggregators and k chunks: (p − 1)/a (2kα + 2nβ + nγ) at an aggregator. Any other rank
 * sends and receives the vector once.
 */
public final class StreamingAllreduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        if (schedule.size() == 1) {
            schedule.copy(call.input(), call.output());
        } else {
            new Flow(schedule, call.input(), call.output()).write();
        }
    }

    private static final class Flow {
        private final ScheduleBuilder schedule;
        private final Region input;
        private final Region output;
        private final long length;
        private final int aggregators;
        private final ArrayDeque<Region> freeSlots = new ArrayDeque<>();

        Flow(ScheduleBuilder schedule, Region input, Region output) {
            this.schedule = schedule;
            this.input = input;
            this.output = output;
            this.length = Math.min(
                    input.count(), input.elementsIn(schedule.parameters().streamChunkBytes()));
            this.aggregators = Math.min(schedule.size(), schedule.parameters().streamAggregators());
        }

        /** A chunk is aggregated halfway through its time in the window, so that both its journeys overlap others. */
        void write() {
            int window = schedule.parameters().streamWindow();
            ArrayDeque<Chunk> outbound = new ArrayDeque<>();
            ArrayDeque<Chunk> inbound = new ArrayDeque<>();
            for (long index = 0; index * length < input.count(); index++) {
                if (outbound.size() + inbound.size() == window) {
                    inbound.remove().await();
                }
                outbound.add(new Chunk(index));
                if (outbound.size() > window / 2) {
                    inbound.add(outbound.remove().aggregate());
                }
            }
            outbound.forEach(Chunk::aggregate);
        }

        private final class Chunk {
            private final int aggregator;
            private final Region own;
            private final Region result;
            private final List<Transfer> transfers = new ArrayList<>();
            private Region slot = Region.NONE;

            /** Starts the chunk on its way to its aggregator. */
            Chunk(long index) {
                aggregator = (int) (index % aggregators * schedule.size() / aggregators);
                own = input.slice(index * length, length);
                result = output.slice(index * length, length);
                if (aggregator != schedule.rank()) {
                    transfers.add(schedule.send(aggregator, own));
                    return;
                }
                slot = freeSlots.isEmpty()
                        ? schedule.scratchLike(input.resized(length * schedule.size()))
                        : freeSlots.remove();
                for (int step = 1; step < schedule.size(); step++) {
                    transfers.add(schedule.receive(schedule.next(step), cell(schedule.next(step))));
                }
            }

            /** Starts the result on its way back. */
            Chunk aggregate() {
                if (aggregator != schedule.rank()) {
                    transfers.add(schedule.receive(aggregator, result));
                    return this;
                }
                await();
                Region sum = operand(0);
                for (int peer = 1; peer < schedule.size(); peer++) {
                    Region next = peer == schedule.size() - 1 ? result : cell(aggregator);
                    schedule.combine(sum, operand(peer), next);
                    sum = next;
                }
                freeSlots.add(slot);
                for (int step = 1; step < schedule.size(); step++) {
                    transfers.add(schedule.send(schedule.next(step), result));
                }
                return this;
            }

            void await() {
                transfers.forEach(schedule::await);
            }

            private Region operand(int peer) {
                return peer == aggregator ? own : cell(peer);
            }

            /** A rank's place in the slot. The aggregator's own holds the sum so far. */
            private Region cell(int peer) {
                return slot.slice(peer * length, own.count());
            }
        }
    }
}
