package io.rondo.api;

import io.rondo.collective.op.Operator;
import io.rondo.rma.Action;
import io.rondo.rma.SerialModel;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.DeviceBuffer;
import mpi.Intracomm;
import mpi.LocalGpu;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.Win;

/** Runs the {@link SerialModel} through the public API. As a program it does so with device memory. */
public final class RandomWindows implements SerialModel.Subject {
    private final Intracomm world = MPI.COMM_WORLD;
    private final Win win;
    private final Object memory;
    private final boolean usesGpu;
    private final int scale;
    private final List<DeviceBuffer<?>> onGpu = new ArrayList<>();

    /** What a rank's window is made of. */
    enum Kind {
        ALLOCATED,
        DIRECT,
        ARRAY,
        DYNAMIC,
        DEVICE,
        DYNAMIC_DEVICE
    }

    private RandomWindows(Kind kind, boolean usesGpu) {
        this.usesGpu = usesGpu;
        int length = SerialModel.length(world.getSize());
        boolean dynamic = kind == Kind.DYNAMIC || kind == Kind.DYNAMIC_DEVICE;
        scale = dynamic ? Integer.BYTES : 1;
        if (kind == Kind.ALLOCATED) {
            win = Win.allocate(4L * length, 4, MPI.INFO_NULL, world);
            memory = win.getBuffer().asIntBuffer();
            return;
        }
        memory = holding(new int[length], kind == Kind.ARRAY ? 0 : kind.name().endsWith("DEVICE") ? 3 : 1);
        win = dynamic ? new Win(MPI.INFO_NULL, world) : new Win(memory, length, 1, MPI.INFO_NULL, world);
        if (dynamic) {
            win.attach(memory, length);
            world.barrier();
        }
    }

    public static void main(String[] arguments) {
        MPI.Init(arguments);
        LocalGpu.select(MPI.COMM_WORLD);
        int epochs = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 8;
        run(Kind.DEVICE, true, epochs);
        run(MPI.COMM_WORLD.getRank() == 0 ? Kind.DEVICE : Kind.DIRECT, true, 4);
        run(Kind.DYNAMIC_DEVICE, true, 4);
        if (MPI.COMM_WORLD.getRank() == 0) {
            System.out.println("passed the windows");
        }
        MPI.Finalize();
    }

    static void run(Kind kind, boolean usesGpu, int epochs) {
        RandomWindows subject = new RandomWindows(kind, usesGpu);
        int size = subject.world.getSize();
        new SerialModel(subject, subject.world.getRank(), size, 100L * size + epochs).run(epochs);
        subject.win.free();
        subject.onGpu.forEach(DeviceBuffer::close);
    }

    @Override
    public Supplier<int[]> access(SerialModel.Step step) {
        int kind = step.choice() % (usesGpu ? 6 : 3);
        boolean plain = (step.choice() & 0x300) != 0 || step.operator() == Action.COMPARE_AND_SWAP;
        int stride = plain ? 1 : 2;
        int[] sent = new int[Math.max(1, step.operand().length * stride)];
        Arrays.setAll(sent, i -> i / stride < step.operand().length ? step.operand()[i / stride] + i % stride : 0);
        Object from = holding(sent, kind);
        Object to = holding(new int[step.fetches() ? step.ints() * stride : 1], kind);
        Datatype own = plain ? MPI.INT : committed(Datatype.createResized(MPI.INT, 0, 8));
        Datatype type = step.isContiguous()
                ? MPI.INT
                : committed(Datatype.createResized(
                        Datatype.createIndexed(step.lengths(), step.offsets(), MPI.INT), 0, 4 * step.extent()));
        if ((step.choice() & 0xc00) == 0 && step.operator() != Action.COMPARE_AND_SWAP) {
            request(step, from, to, own, type).waitFor();
        } else {
            start(step, from, to, own, type);
        }
        if (type != MPI.INT) {
            type.free();
        }
        return () -> {
            int[] all = read(to);
            return IntStream.range(0, all.length / stride)
                    .map(i -> all[i * stride])
                    .toArray();
        };
    }

    private void start(SerialModel.Step step, Object from, Object to, Datatype own, Datatype type) {
        int rank = step.target();
        int at = scale * step.displacement();
        int ints = step.ints();
        int count = step.isContiguous() ? ints : step.count();
        if (step.operator() == Action.PUT) {
            win.put(from, ints, own, rank, at, count, type);
        } else if (step.operator() == Action.GET) {
            win.get(to, ints, own, rank, at, count, type);
        } else if (step.operator() == Action.COMPARE_AND_SWAP) {
            win.compareAndSwap(from, new int[] {step.operand()[1]}, to, MPI.INT, rank, at);
        } else if (!step.fetches()) {
            win.accumulate(from, ints, own, rank, at, count, type, opOf(step));
        } else if (ints == 1 && step.isContiguous()) {
            win.fetchAndOp(from, to, MPI.INT, rank, at, opOf(step));
        } else {
            win.getAccumulate(from, ints, own, to, ints, own, rank, at, count, type, opOf(step));
        }
    }

    private Request request(SerialModel.Step step, Object from, Object to, Datatype own, Datatype type) {
        int rank = step.target();
        int at = scale * step.displacement();
        int ints = step.ints();
        int count = step.isContiguous() ? ints : step.count();
        if (step.operator() == Action.PUT) {
            return win.rPut(from, ints, own, rank, at, count, type);
        } else if (step.operator() == Action.GET) {
            return win.rGet(to, ints, own, rank, at, count, type);
        }
        return step.fetches()
                ? win.rGetAccumulate(from, ints, own, to, ints, own, rank, at, count, type, opOf(step))
                : win.rAccumulate(from, ints, own, rank, at, count, type, opOf(step));
    }

    @Override
    public int[] contents() {
        win.sync();
        return read(memory);
    }

    @Override
    public void barrier() {
        world.barrier();
    }

    @Override
    public void fence() {
        win.fence(0);
    }

    @Override
    public void postAndStart() {
        win.post(world.getGroup(), 0);
        win.start(world.getGroup(), 0);
    }

    @Override
    public void completeAndWait() {
        win.complete();
        win.waitFor();
    }

    @Override
    public void lock(int target, boolean exclusive) {
        win.lock(exclusive ? MPI.LOCK_EXCLUSIVE : MPI.LOCK_SHARED, target, 0);
    }

    @Override
    public void unlock(int target) {
        win.unlock(target);
    }

    @Override
    public void lockAll() {
        win.lockAll(0);
    }

    @Override
    public void flush(int target, boolean local) {
        if (local) {
            win.flushLocal(target);
        } else {
            win.flush(target);
        }
    }

    @Override
    public void unlockAll() {
        win.unlockAll();
    }

    private static Datatype committed(Datatype type) {
        type.commit();
        return type;
    }

    private static Op opOf(SerialModel.Step step) {
        if (step.operator() < 0) {
            return step.operator() == Action.REPLACE ? MPI.REPLACE : MPI.NO_OP;
        }
        return switch (Operator.values()[step.operator()]) {
            case SUM -> MPI.SUM;
            case PROD -> MPI.PROD;
            case MAX -> MPI.MAX;
            default -> MPI.BXOR;
        };
    }

    /** An array, a direct buffer, a slice of an array, or device memory. */
    private Object holding(int[] values, int kind) {
        if (kind < 2) {
            return kind == 0 ? values : MPI.newIntBuffer(values.length).put(0, values);
        } else if (kind == 2) {
            return MPI.slice(new int[values.length + 3], 3).put(0, values);
        }
        DeviceBuffer<int[]> device = DeviceBuffer.allocate(int[].class, values.length);
        device.copyFrom(values);
        onGpu.add(device);
        return device;
    }

    private static int[] read(Object buffer) {
        if (buffer instanceof IntBuffer ints) {
            int[] values = new int[ints.capacity()];
            ints.get(0, values);
            return values;
        }
        return (int[]) (buffer instanceof DeviceBuffer<?> device ? device.toArray() : buffer);
    }
}
