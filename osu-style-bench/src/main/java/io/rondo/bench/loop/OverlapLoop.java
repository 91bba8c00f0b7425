package io.rondo.bench.loop;

import java.util.Arrays;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;

/** Starts a nonblocking collective, computes, and waits for it. An iteration's time is that spent in the library. */
public final class OverlapLoop extends CollectiveLoop {
    /** The parts of an iteration. */
    public enum Phase {
        START,
        COMPUTE,
        TEST,
        WAIT
    }

    private final long[] totals = new long[Phase.values().length];
    private long computeNanos;
    private int testCalls;

    public OverlapLoop(Comm comm, CollectiveOperands operands) {
        super(comm, operands);
    }

    /** From now on iterations compute this long, and test the request that often meanwhile. Resets the totals. */
    public void compute(long nanos, int tests) {
        computeNanos = nanos;
        testCalls = tests;
        Arrays.fill(totals, 0);
    }

    /** The nanoseconds spent in each phase since {@link #compute}. */
    public double[] totals() {
        return Arrays.stream(totals).asDoubleStream().toArray();
    }

    @Override
    double iterate() {
        long begun = System.nanoTime();
        Request request = start(operands.out.handle(), operands.in.handle(), operands.count, operands.datatype);
        long now = charge(Phase.START, begun);
        long computed = 0;
        for (int slice = 0; slice <= testCalls; slice++) {
            long from = slice == 0 ? now : test(request, now);
            now = spin(from, computeNanos / (testCalls + 1));
            computed += now - from;
        }
        request.waitFor();
        long ended = charge(Phase.WAIT, now);
        totals[Phase.COMPUTE.ordinal()] += computed;
        comm.barrier();
        return (double) (ended - begun - computed);
    }

    private Request start(Object out, Object in, int count, Datatype type) {
        return operands.collective == CollectiveOperation.ALLREDUCE
                ? comm.iAllReduce(out, in, count, type, MPI.SUM)
                : comm.iAllToAll(out, count, type, in, count, type);
    }

    private long test(Request request, long from) {
        request.test();
        return charge(Phase.TEST, from);
    }

    private static long spin(long from, long nanos) {
        long now = from;
        while (now - from < nanos) {
            now = System.nanoTime();
        }
        return now;
    }

    private long charge(Phase phase, long from) {
        long now = System.nanoTime();
        totals[phase.ordinal()] += now - from;
        return now;
    }
}
