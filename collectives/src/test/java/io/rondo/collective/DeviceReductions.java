package io.rondo.collective;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.Oracle;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Every predefined reduction on a GPU, bit for bit against plain Java, in memory of every alignment. */
final class DeviceReductions {
    private static final int MARGIN = 32;
    private static final int PART = 301;

    private final DeviceRank on;
    private final PredefinedReduction reduction;
    private final int extent;
    private final int count;
    private final List<ByteBuffer> operands;
    private final Memory inputs;
    private final Memory outputs;
    private final Random random;

    private DeviceReductions(DeviceRank on, PredefinedReduction reduction, Memory inputs, Memory outputs) {
        long seed = 16L * reduction.operator().ordinal() + reduction.type().ordinal();
        Random shared = new Random(seed);
        this.on = on;
        this.reduction = reduction;
        this.inputs = inputs;
        this.outputs = outputs;
        extent = reduction.type().extent;
        count = PART * on.size;
        random = new Random(shared.nextLong() + on.rank);
        operands = IntStream.range(0, on.size)
                .mapToObj(rank -> Oracle.numbers(shared, reduction.type(), count))
                .toList();
    }

    static void checkAll(DeviceRank on) {
        long room = 16L * PART * on.size + 2 * MARGIN;
        Memory inputs = on.allocate(Allocator.PLAIN, room);
        Memory outputs = on.allocate(Allocator.PLAIN, room);
        // Other algorithms take the operands in another order, and round 16-bit reals after each.
        long before = on.self.callsOf("allreduce recursive_doubling");
        Payload probe = new Payload().set(inputs, 0, Ints.DENSE, 1);
        on.self.await(on.world.allReduce(null, probe, Participant.INT_SUM));
        boolean inRankOrder = on.size == 2 || on.self.callsOf("allreduce recursive_doubling") == before;
        for (NumberType type : NumberType.values()) {
            for (Operator operator : Operator.values()) {
                if (type.supports(operator)) {
                    new DeviceReductions(on, new PredefinedReduction(operator, type), inputs, outputs)
                            .check(inRankOrder);
                }
            }
        }
    }

    private void check(boolean inRankOrder) {
        ByteBuffer own = operands.get(on.rank);
        ByteBuffer other = operands.get((on.rank + 1) % on.size);
        Memory in = place(inputs, own);
        Memory out = place(outputs, other);
        on.self.await(on.self.collectives().reduceLocal(numbers(in, count), numbers(out, count), reduction));
        expect(out, other, List.of(own, other), 0, count, "reduceLocal");
        if (!inRankOrder) {
            return;
        }
        out = place(outputs, other);
        on.self.await(on.world.allReduce(numbers(in, count), numbers(out, count), reduction));
        expect(out, other, operands, 0, count, "allreduce");

        out = place(outputs, other);
        on.self.await(on.world.reduceScatterBlock(numbers(in, PART), numbers(out, PART), reduction));
        expect(out, other, operands, on.rank * PART, PART, "reduce_scatter");
    }

    /** Writes the numbers, followed by zeros, at an offset that suits 16-byte words, 4-byte words or only bytes. */
    private Memory place(Memory room, ByteBuffer numbers) {
        int offset = random.nextBoolean() ? 0 : random.nextInt(4) * (random.nextBoolean() ? 4 : 1);
        byte[] bytes = new byte[numbers.capacity() + MARGIN];
        numbers.get(0, bytes, 0, numbers.capacity());
        return on.write(room.slice(offset, bytes.length), bytes);
    }

    private Payload numbers(Memory span, int some) {
        return new Payload().set(span, 0, new Dense(extent), some);
    }

    /** The span must hold part of the result, and beyond that, and in the padding of pairs, what it held before. */
    private void expect(Memory span, ByteBuffer before, List<ByteBuffer> reduced, int first, int some, String call) {
        ByteBuffer result = ByteBuffer.allocate(before.capacity()).order(before.order());
        result.put(first * extent, before, 0, some * extent);
        for (int index = first; index < first + some; index++) {
            Oracle.fold(reduction.operator(), reduction.type(), reduced, result, index * extent);
        }
        byte[] expected = new byte[before.capacity() + MARGIN];
        before.get(0, expected, 0, before.capacity());
        result.get(first * extent, expected, 0, some * extent);
        on.expect(span, expected, call + " by " + reduction);
    }
}
