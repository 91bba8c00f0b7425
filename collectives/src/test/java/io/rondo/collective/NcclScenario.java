package io.rondo.collective;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.Oracle;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Payload;
import io.rondo.devices.TestStream;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What every rank of a job runs whose rules choose NCCL, on a fake GPU or a real one. They check that NCCL ran. */
public enum NcclScenario {
    NCCL_SERVES_SIX_COLLECTIVES,
    NCCL_COMPUTES_WHAT_IT_CAN,
    NCCL_GIVES_WAY,
    NCCL_CALLS_START_IN_ANY_ORDER,
    NCCL_LETS_MESSAGES_PASS,
    NCCL_RUNS_ENQUEUED;

    private static final int COUNT = 1000;

    public void run(DeviceRank on) {
        switch (this) {
            case NCCL_SERVES_SIX_COLLECTIVES -> everyCollective(on);
            case NCCL_COMPUTES_WHAT_IT_CAN -> everyReduction(on);
            case NCCL_GIVES_WAY -> givingWay(on);
            case NCCL_CALLS_START_IN_ANY_ORDER -> anyOrder(on);
            case NCCL_LETS_MESSAGES_PASS -> messagesMeanwhile(on);
            case NCCL_RUNS_ENQUEUED -> enqueued(on);
        }
        on.self.await(on.world.barrier());
        on.freeAll();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static void everyCollective(DeviceRank on) {
        for (CollectiveKind kind : DeviceScenario.MAPPED) {
            long before = calls(on, kind);
            List<IntFunction<Memory>> memories = List.of(on.ints(Allocator.PLAIN), on.ints(Allocator.POOL));
            DeviceScenario.trials(on, List.of(kind), memories, 0, 1, 1, 2, 3, 5, 7, 8, 9, 64, 257, 1025, 70_001);
            // Half of the reductions have an operation of the user's.
            require(calls(on, kind) - before >= (kind.reduces() ? 2 : 12), "NCCL ran too few of " + kind.label);
        }
    }

    /** Reals are small powers of two where NCCL may take them in any order, and else include NaNs. */
    private static void everyReduction(DeviceRank on) {
        Memory in = on.allocate(Allocator.PLAIN, 16L * COUNT);
        Memory out = on.allocate(Allocator.PLAIN, 16L * COUNT);
        for (NumberType type : EnumSet.range(NumberType.UINT8, NumberType.INT2)) {
            for (Operator operator : Operator.values()) {
                if (!type.supports(operator)) {
                    continue;
                }
                Random random = new Random(16L * operator.ordinal() + type.ordinal());
                List<ByteBuffer> operands = IntStream.range(0, on.size)
                        .mapToObj(rank -> operands(random, type, operator))
                        .toList();
                ByteBuffer expected = ByteBuffer.allocate(COUNT * type.extent).order(ByteOrder.nativeOrder());
                on.write(in, operands.get(on.rank).array());
                on.write(out, expected.array());
                for (int index = 0; index < COUNT; index++) {
                    Oracle.fold(operator, type, operands, expected, index * type.extent);
                }
                PredefinedReduction reduction = new PredefinedReduction(operator, type);
                long before = calls(on, CollectiveKind.ALLREDUCE);
                on.self.await(on.world.allReduce(numbers(in, type), numbers(out, type), reduction));
                on.expect(out, expected.array(), "allreduce by " + reduction);
                boolean served = (type + " " + operator)
                        .matches("(UINT8|INT32|INT64) (MAX|MIN|SUM|PROD)|(B?FLOAT16|FLOAT|DOUBLE) (SUM|PROD)|.*X SUM");
                require(
                        calls(on, CollectiveKind.ALLREDUCE) - before == (served ? 1 : 0),
                        "the wrong algorithm ran " + reduction);
            }
        }
    }

    private static ByteBuffer operands(Random random, NumberType type, Operator operator) {
        ByteBuffer numbers = Oracle.numbers(random, type, COUNT);
        boolean rounds = operator == Operator.SUM || operator == Operator.PROD;
        while (rounds && type.name().matches(".*(FLOAT|DOUBLE).*") && numbers.hasRemaining()) {
            int exponent = random.nextInt(4);
            switch (type) {
                case FLOAT16 -> numbers.putShort((short) ((15 + exponent) << 10));
                case BFLOAT16 -> numbers.putShort((short) ((127 + exponent) << 7));
                case FLOAT, FLOAT_COMPLEX -> numbers.putFloat(1 << exponent);
                default -> numbers.putDouble(1 << exponent);
            }
        }
        return numbers;
    }

    /** Each rank in turn has host buffers, then a host buffer for the result, and then misaligned ones. */
    private static void givingWay(DeviceRank on) {
        for (int odd = 0; odd < on.size; odd++) {
            boolean ours = on.rank == odd;
            long before = DeviceScenario.MAPPED.stream()
                    .mapToLong(kind -> calls(on, kind))
                    .sum();
            DeviceScenario.trials(
                    on, DeviceScenario.MAPPED, ours ? Trial.Group.HOST : List.of(on.ints(Allocator.PLAIN)), 1, 5, 3000);
            IntFunction<Memory> device = on.ints(Allocator.PLAIN);
            IntFunction<Memory> misaligned = count -> device.apply(count + 1).slice(1, (long) count * Integer.BYTES);
            new Sum(on, on.world, device, ours ? Ints::direct : device, odd).finish();
            new Sum(on, on.world, ours ? misaligned : device, device, odd).finish();
            require(
                    DeviceScenario.MAPPED.stream()
                                    .mapToLong(kind -> calls(on, kind))
                                    .sum()
                            == before,
                    "NCCL ran on buffers that it cannot serve");
        }
    }

    /** The first round also creates the communicators. In the last, rank 0 waits for a call between two starts. */
    private static void anyOrder(DeviceRank on) {
        IntFunction<Memory> device = on.ints(Allocator.PLAIN);
        List<TestComm> comms =
                new ArrayList<>(List.of(on.world, on.self.duplicateOfWorld(), on.self.duplicateOfWorld()));
        List<TestComm> shuffled = new ArrayList<>(comms);
        Random random = new Random(on.rank);
        long before = calls(on, CollectiveKind.ALLREDUCE);
        for (int round = 0; round < 4; round++) {
            List<Sum> sums = new ArrayList<>();
            for (int call = 0; call < 2; call++) {
                Collections.shuffle(shuffled, random);
                for (TestComm comm : shuffled) {
                    sums.add(new Sum(on, comm, device, device, 10 * comms.indexOf(comm) + call));
                }
            }
            sums.forEach(Sum::finish);
        }
        Sum early = on.rank > 0 ? new Sum(on, comms.get(1), device, device, 1) : null;
        new Sum(on, comms.get(2), device, device, 2).finish();
        (early != null ? early : new Sum(on, comms.get(1), device, device, 1)).finish();
        require(calls(on, CollectiveKind.ALLREDUCE) - before == 26, "some calls did without NCCL");
        Collections.shuffle(shuffled, random);
        shuffled.stream().filter(comm -> !comm.equals(on.world)).forEach(comm -> comm.free(() -> {}));
        new Sum(on, on.world, device, device, 3).finish();
    }

    /** The last rank joins a call only after a host collective that the others make while they wait in it. */
    private static void messagesMeanwhile(DeviceRank on) {
        IntFunction<Memory> device = on.ints(Allocator.PLAIN);
        TestComm other = on.self.duplicateOfWorld();
        long before = calls(on, CollectiveKind.ALLREDUCE);
        Sum sum = on.rank < on.size - 1 ? new Sum(on, on.world, device, device, 1) : null;
        new Sum(on, other, Ints::direct, Ints::direct, 2).finish();
        sum = sum != null ? sum : new Sum(on, on.world, device, device, 1);
        for (int call = 0; call < 20; call++) {
            new Sum(on, other, Ints::direct, Ints::direct, call).finish();
        }
        sum.finish();
        other.free(() -> {});
        require(calls(on, CollectiveKind.ALLREDUCE) - before == 1, "the call did without NCCL");
    }

    private static void enqueued(DeviceRank on) {
        List<IntFunction<Memory>> device = List.of(on.ints(Allocator.PLAIN));
        long before = calls(on, CollectiveKind.ALLGATHER);
        on.world.drainsStream = true;
        DeviceScenario.enqueued(on, true, device, 0, 1, 2, 5, 64, 1025);
        DeviceScenario.enqueued(on, on.rank != 1, device, 1, 5, 3000);
        DeviceScenario.enqueued(on, on.rank == 1, on.rank == 1 ? device : Trial.Group.HOST, 1, 3000);
        require(calls(on, CollectiveKind.ALLGATHER) - before == 8, "enqueued calls did without NCCL");
        on.world.drainsStream = false;
        behindABusyStream(on, false);
        behindABusyStream(on, true);
    }

    /** Two sums follow work that fills their input. With a brake on, that has not begun when the calls return. */
    private static void behindABusyStream(DeviceRank on, boolean braked) {
        int bytes = COUNT * Integer.BYTES;
        TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context);
        Memory data = on.write(on.allocate(Allocator.PLAIN, bytes), new byte[bytes]);
        Memory brake = on.allocate(Allocator.PINNED, Long.BYTES);
        long before = calls(on, CollectiveKind.ALLREDUCE);
        brake.putLong(0, braked ? 0 : 1);
        on.cuda.hold(on.context, stream.handle, brake.address());
        on.cuda.fillAsync(on.context, stream.handle, data.address(), (byte) 1, bytes);
        on.world.stream = stream;
        on.world.allReduce(null, DeviceScenario.asInts(data), Participant.INT_SUM);
        on.world.allReduce(null, DeviceScenario.asInts(data), Participant.INT_SUM);
        on.world.stream = null;
        on.self.await(on.world.barrier());
        brake.putLong(0, 1);
        stream.synchronizeWithoutHost();
        on.expect(data, DeviceScenario.filled(bytes, on.size * on.size), "two enqueued sums");
        require(calls(on, CollectiveKind.ALLREDUCE) - before == 2, "the sums did without NCCL");
        stream.close();
    }

    private static Payload numbers(Memory span, NumberType type) {
        return new Payload().set(span, 0, new Dense(type.extent), COUNT);
    }

    private static long calls(DeviceRank on, CollectiveKind kind) {
        return on.self.callsOf(kind.label + " nccl");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    /** An allreduce that has been started. Its length depends on its seed. */
    static final class Sum {
        private final DeviceRank on;
        private final Ints output;
        private final Operation operation;

        Sum(DeviceRank on, TestComm comm, IntFunction<Memory> inputs, IntFunction<Memory> outputs, int seed) {
            int count = COUNT + seed;
            Ints input = new Ints(count, Ints.DENSE, inputs)
                    .with(0, count, index -> index * on.rank + seed)
                    .store(on.self);
            this.on = on;
            output = new Ints(count, Ints.DENSE, outputs).store(on.self);
            output.with(0, count, index -> index * on.size * (on.size - 1) / 2 + on.size * seed);
            operation = comm.allReduce(input.payload(count), output.payload(count), Participant.INT_SUM);
        }

        void finish() {
            on.self.await(operation);
            output.verify(on.self, "allreduce");
        }
    }
}
