package io.rondo.rma;

import io.rondo.collective.op.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Runs random epochs on a window of ints, and the same accesses one after another on plain arrays. Every rank draws all ranks'
 * accesses from the same seed, so each knows what its window and its results must hold.
 *
 * <p>In an epoch each origin has a stripe of each window to itself. There it either copies from and to places that do not
 * overlap, or makes accumulates that do and whose order matters. One more stripe takes sums from all origins.
 */
public final class SerialModel {
    /** Longer than a batch, a record, and the eager limit. */
    private static final int STRIPE = 40_000;

    private static final int[] OPERATORS = {
        Operator.SUM.ordinal(),
        Operator.MAX.ordinal(),
        Operator.BXOR.ordinal(),
        Operator.PROD.ordinal(),
        Action.REPLACE,
        Action.NO_OP,
        Action.COMPARE_AND_SWAP
    };

    private final Subject subject;
    private final int rank;
    private final int size;
    private final long seed;
    private final Random random;
    private final int[][] windows;

    /** A window of {@link #length} zeros on each rank. */
    public interface Subject {
        void barrier();

        void fence();

        /** Posts to all ranks, and starts on all. */
        void postAndStart();

        void completeAndWait();

        void lock(int target, boolean exclusive);

        void unlock(int target);

        void lockAll();

        void flush(int target, boolean local);

        void unlockAll();

        /** Starts an access. What it returns is asked, once the epoch has ended, for what was fetched. */
        Supplier<int[]> access(Step step);

        int[] contents();
    }

    /**
     * One access to {@code count} elements, {@code extent} ints apart, of a type of blocks.
     *
     * @param operand for a compare-and-swap the new value and the one to compare with
     * @param choice random bits, by which the subject picks its buffers and its form of the call
     */
    public record Step(
            int target,
            int operator,
            int displacement,
            int[] lengths,
            int[] offsets,
            int extent,
            int count,
            int[] operand,
            boolean fetches,
            int choice) {

        public boolean isContiguous() {
            return lengths.length == 1 && lengths[0] == extent;
        }

        public int ints() {
            return Arrays.stream(lengths).sum() * count;
        }
    }

    public SerialModel(Subject subject, int rank, int size, long seed) {
        this.subject = subject;
        this.rank = rank;
        this.size = size;
        this.seed = seed;
        random = new Random(seed);
        windows = new int[size][length(size)];
    }

    /** The ints of each rank's window. */
    public static int length(int ranks) {
        return (ranks + 1) * STRIPE;
    }

    public void run(int epochs) {
        for (int epoch = 0; epoch < epochs; epoch++) {
            List<Step> steps = new ArrayList<>();
            List<int[]> expected = new ArrayList<>();
            for (int origin = 0; origin < size; origin++) {
                for (int target = 0; target < size; target++) {
                    draw(
                            origin,
                            target,
                            origin == rank ? steps : new ArrayList<>(),
                            origin == rank ? expected : new ArrayList<>());
                }
            }
            List<Supplier<int[]>> results = issue(epoch, steps);
            subject.barrier();
            for (int i = 0; i < steps.size(); i++) {
                Step step = steps.get(i);
                int[] fetched = results.get(i).get();
                if (step.fetches) {
                    compare(fetched, expected.get(i), "the result of " + step + " in epoch " + epoch);
                }
            }
            compare(subject.contents(), windows[rank], "the window after epoch " + epoch);
            subject.barrier();
        }
    }

    private List<Supplier<int[]>> issue(int epoch, List<Step> steps) {
        List<Supplier<int[]>> results = new ArrayList<>();
        Random own = new Random(seed + rank + epoch);
        int kind = epoch % 4;
        switch (kind) {
            case 0 -> subject.fence();
            case 1 -> subject.postAndStart();
            case 2 -> subject.lockAll();
            default -> {}
        }
        for (int target = 0; target < size; target++) {
            if (kind == 3) {
                subject.lock(target, own.nextBoolean());
            }
            for (Step step : steps) {
                if (step.target == target) {
                    results.add(subject.access(step));
                    if (kind >= 2 && own.nextInt(5) == 0) {
                        subject.flush(target, own.nextBoolean());
                    }
                }
            }
            if (kind == 3) {
                subject.unlock(target);
            }
        }
        switch (kind) {
            case 0 -> subject.fence();
            case 1 -> subject.completeAndWait();
            case 2 -> subject.unlockAll();
            default -> {}
        }
        return results;
    }

    private void draw(int origin, int target, List<Step> steps, List<int[]> expected) {
        boolean copies = random.nextBoolean();
        int accesses = random.nextInt(8) == 0 ? 40 : random.nextInt(5);
        for (int i = 0; i <= accesses; i++) {
            Step step;
            if (i == accesses) {
                step = step(target, Operator.SUM.ordinal(), size * STRIPE, STRIPE, false);
            } else if (copies) {
                boolean gets = random.nextBoolean();
                int room = STRIPE / accesses;
                step = step(target, gets ? Action.GET : Action.PUT, origin * STRIPE + i * room, room, gets);
            } else {
                int operator = OPERATORS[random.nextInt(OPERATORS.length)];
                boolean fetches = operator <= Action.NO_OP || random.nextBoolean();
                step = step(target, operator, origin * STRIPE, accesses > 5 ? 30 : STRIPE, fetches);
            }
            steps.add(step);
            expected.add(apply(step));
        }
    }

    private Step step(int target, int operator, int first, int room, boolean fetches) {
        if (operator == Action.COMPARE_AND_SWAP) {
            int at = first + random.nextInt(8);
            int[] operand = {random.nextInt(), windows[target][at] + random.nextInt(2)};
            return new Step(
                    target, operator, at, new int[] {1}, new int[1], 1, 1, operand, true, random.nextInt(1 << 20));
        }
        int span = Math.max(1, (int) Math.pow(room, Math.min(1, 1.2 * random.nextDouble()) - 1e-9));
        int count = 1 + random.nextInt(Math.min(3, span));
        int extent = span / count;
        List<int[]> blocks = new ArrayList<>();
        int form = random.nextInt(4);
        int longest = Math.max(1, extent / (2 + random.nextInt(random.nextBoolean() ? 4 : 300)));
        for (int at = 0; form >= 2 && at < extent; ) {
            int length = form == 2 ? longest : 1 + random.nextInt(longest);
            blocks.add(new int[] {Math.min(length, extent - at), at});
            at += length + (form == 2 ? 1 : random.nextInt(3));
        }
        if (form < 2) {
            blocks.add(new int[] {extent, 0});
        } else if (form == 3) {
            Collections.shuffle(blocks, random);
        }
        int[] lengths = blocks.stream().mapToInt(block -> block[0]).toArray();
        int[] offsets = blocks.stream().mapToInt(block -> block[1]).toArray();
        int[] operand = new int
                [operator == Action.GET || operator == Action.NO_OP
                        ? 0
                        : IntStream.of(lengths).sum() * count];
        int base = random.nextInt();
        Arrays.setAll(operand, i -> (base + i) * 0x9E3779B1);
        int at = first + random.nextInt(Math.min(room - count * extent + 1, 8));
        return new Step(
                target, operator, at, lengths, offsets, extent, count, operand, fetches, random.nextInt(1 << 20));
    }

    /** Returns the old values. */
    private int[] apply(Step step) {
        int[] window = windows[step.target];
        int[] old = new int[step.ints()];
        int next = 0;
        for (int element = 0; element < step.count; element++) {
            for (int block = 0; block < step.lengths.length; block++) {
                for (int i = 0; i < step.lengths[block]; i++, next++) {
                    int at = step.displacement + element * step.extent + step.offsets[block] + i;
                    old[next] = window[at];
                    window[at] = combine(step, window[at], next);
                }
            }
        }
        return old;
    }

    private static int combine(Step step, int old, int index) {
        return switch (step.operator) {
            case Action.GET, Action.NO_OP -> old;
            case Action.PUT, Action.REPLACE -> step.operand[index];
            case Action.COMPARE_AND_SWAP -> old == step.operand[1] ? step.operand[0] : old;
            default ->
                switch (Operator.values()[step.operator]) {
                    case SUM -> old + step.operand[index];
                    case PROD -> old * step.operand[index];
                    case MAX -> Math.max(old, step.operand[index]);
                    default -> old ^ step.operand[index];
                };
        };
    }

    private void compare(int[] actual, int[] expected, String what) {
        int wrong = Arrays.mismatch(actual, expected);
        if (wrong >= 0) {
            throw new AssertionError("seed " + seed + ", rank " + rank + ": " + what + " is wrong from int " + wrong);
        }
    }
}
