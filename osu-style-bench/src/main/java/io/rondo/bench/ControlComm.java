package io.rondo.bench;

import io.rondo.usage.CommandException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Supplier;
import mpi.Comm;
import mpi.MPI;

/**
 * The exchanges by which the ranks of a tool agree on figures and errors. They are plain sends through rank 0, so that
 * validation never relies on the collective that it checks. Every method but the accessors is collective.
 */
public final class ControlComm {
    private static final int TAG = Integer.MAX_VALUE;

    private final Comm comm;
    private final int rank;
    private final int size;

    public ControlComm(Comm comm) {
        this.comm = comm;
        this.rank = comm.getRank();
        this.size = comm.getSize();
    }

    Comm comm() {
        return comm;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return size;
    }

    double[] sum(double... own) {
        return combine(own, Double::sum);
    }

    /** The mean over the ranks whose value counts. */
    double mean(double own, boolean counts) {
        double[] total = counts ? sum(own, 1) : sum(0, 0);
        return total[0] / total[1];
    }

    public double max(double own) {
        return combine(new double[] {own}, Math::max)[0];
    }

    double min(double own) {
        return -max(-own);
    }

    /** Every rank's text, in the order of the ranks. */
    public List<String> allGather(String own) {
        if (rank != 0) {
            send(own, 0);
            return Arrays.asList(receive(0).split("\0", -1));
        }
        List<String> all = new ArrayList<>(List.of(own));
        for (int other = 1; other < size; other++) {
            all.add(receive(other));
        }
        String joined = String.join("\0", all);
        for (int other = 1; other < size; other++) {
            send(joined, other);
        }
        return all;
    }

    /** Takes a step that may fail on any rank. If it does, all throw the first rank's exception, and none is left waiting. */
    public <T> T allOrNone(Supplier<T> step) {
        T result = null;
        String error = "";
        try {
            result = step.get();
        } catch (CommandException e) {
            error = String.valueOf(e.getMessage());
        }
        for (String raised : allGather(error)) {
            if (!raised.isEmpty()) {
                throw new CommandException(raised);
            }
        }
        return Objects.requireNonNull(result);
    }

    /** Takes a step on rank 0 alone, as {@link #allOrNone} does on all. */
    public void onRankZero(Runnable step) {
        allOrNone(() -> {
            if (rank == 0) {
                step.run();
            }
            return rank;
        });
    }

    private double[] combine(double[] own, DoubleBinaryOperator operator) {
        double[] result = own.clone();
        if (rank != 0) {
            comm.send(own, own.length, MPI.DOUBLE, 0, TAG);
            comm.recv(result, result.length, MPI.DOUBLE, 0, TAG);
            return result;
        }
        double[] theirs = new double[own.length];
        for (int other = 1; other < size; other++) {
            comm.recv(theirs, theirs.length, MPI.DOUBLE, other, TAG);
            Arrays.setAll(result, i -> operator.applyAsDouble(result[i], theirs[i]));
        }
        for (int other = 1; other < size; other++) {
            comm.send(result, result.length, MPI.DOUBLE, other, TAG);
        }
        return result;
    }

    private void send(String text, int destination) {
        comm.send(new int[] {text.length()}, 1, MPI.INT, destination, TAG);
        comm.send(text.toCharArray(), text.length(), MPI.CHAR, destination, TAG);
    }

    private String receive(int source) {
        int[] length = {0};
        comm.recv(length, 1, MPI.INT, source, TAG);
        char[] text = new char[length[0]];
        comm.recv(text, text.length, MPI.CHAR, source, TAG);
        return new String(text);
    }
}
