package io.rondo.versus.program;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;

/**
 * The traffic of a small solver on two ranks, from the first call on. A step exchanges a halo of 1 KiB, sums one double
 * and sends one int. It prints the milliseconds from the end of Init to steps 1,000, 10,000 and 100,000. The argument
 * is {@code array}, {@code direct} or {@code mpi}.
 */
public final class SolverSteps {
    private static final int HALO_DOUBLES = 128;
    private static final int[] MARKS = {1000, 10_000, 100_000};

    private SolverSteps() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        Object edge = doubles(args[0], HALO_DOUBLES);
        Object halo = doubles(args[0], HALO_DOUBLES);
        Object residual = doubles(args[0], 1);
        Object sum = doubles(args[0], 1);
        Object flag = args[0].equals("array")
                ? new int[1]
                : bytes(args[0], Integer.BYTES).asIntBuffer();
        Request[] requests = new Request[2];
        long[] nanos = new long[MARKS.length];
        long start = System.nanoTime();
        for (int mark = 0, step = 0; mark < MARKS.length; mark++) {
            for (; step < MARKS[mark]; step++) {
                setFirst(edge, step);
                requests[0] = world.iRecv(halo, HALO_DOUBLES, MPI.DOUBLE, 1 - rank, 0);
                requests[1] = world.iSend(edge, HALO_DOUBLES, MPI.DOUBLE, 1 - rank, 0);
                Request.waitAll(requests);
                setFirst(residual, first(halo));
                world.allReduce(residual, sum, 1, MPI.DOUBLE, MPI.SUM);
                if (first(sum) != 2.0 * step) {
                    throw new IllegalStateException("wrong sum in step " + step);
                }
                if (rank == 0) {
                    world.send(flag, 1, MPI.INT, 1, 1);
                } else {
                    world.recv(flag, 1, MPI.INT, 0, 1);
                }
            }
            nanos[mark] = System.nanoTime() - start;
        }
        if (rank == 0) {
            System.out.println("= " + nanos[0] / 1e6 + " " + nanos[1] / 1e6 + " " + nanos[2] / 1e6);
        }
        MPI.Finalize();
    }

    private static Object doubles(String memory, int count) {
        return memory.equals("array")
                ? new double[count]
                : bytes(memory, count * Double.BYTES).asDoubleBuffer();
    }

    private static ByteBuffer bytes(String memory, int count) {
        return memory.equals("mpi")
                ? MPI.newByteBuffer(count)
                : ByteBuffer.allocateDirect(count).order(ByteOrder.nativeOrder());
    }

    private static double first(Object doubles) {
        return doubles instanceof double[] array ? array[0] : ((DoubleBuffer) doubles).get(0);
    }

    private static void setFirst(Object doubles, double value) {
        if (doubles instanceof double[] array) {
            array[0] = value;
        } else {
            ((DoubleBuffer) doubles).put(0, value);
        }
    }
}
