package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Factors a number of ranks into the most even grid: the one whose longest and shortest sides differ least. Handing out
 * prime factors greedily would miss it, making 12 x 6 of 72 where 9 x 8 exists, so all factorisations are searched.
 */
public final class Dimensions {
    private final int[] divisors;
    private final int[] trial;
    private final int[] best;

    private Dimensions(int product, int count) {
        divisors = IntStream.rangeClosed(1, (int) Math.sqrt(product))
                .filter(divisor -> product % divisor == 0)
                .flatMap(divisor -> IntStream.of(divisor, product / divisor))
                .distinct()
                .sorted()
                .toArray();
        trial = new int[count];
        best = new int[count];
        Arrays.setAll(best, side -> side == 0 ? product : 1);
        search(0, product, product);
    }

    /** Replaces the zeros among the lengths, longest first, so that the product of all is {@code ranks}. */
    public static void fill(int ranks, int[] lengths) {
        int rest = ranks;
        for (int length : lengths) {
            if (length < 0 || (length > 0 && rest % length != 0)) {
                rest = 0;
            }
            rest /= Math.max(length, 1);
        }
        int[] open = IntStream.range(0, lengths.length)
                .filter(side -> lengths[side] == 0)
                .toArray();
        if (rest < 1 || (rest > 1 && open.length == 0)) {
            throw ErrorClass.DIMS.error("%d ranks cannot fill a grid of %s", ranks, Arrays.toString(lengths));
        }
        if (open.length > 0) {
            int[] chosen = new Dimensions(rest, open.length).best;
            for (int i = 0; i < open.length; i++) {
                lengths[open[i]] = chosen[i];
            }
        }
    }

    /** Tries short sides first, so that of two equally even grids the one with shorter leading sides stays. */
    private void search(int side, int rest, int longest) {
        if (rest == 1) {
            Arrays.fill(trial, side, trial.length, 1);
            if (spread(trial) < spread(best)) {
                System.arraycopy(trial, 0, best, 0, best.length);
            }
        } else if (side < trial.length) {
            for (int i = 1; i < divisors.length && divisors[i] <= longest; i++) {
                if (rest % divisors[i] == 0) {
                    trial[side] = divisors[i];
                    search(side + 1, rest / divisors[i], divisors[i]);
                }
            }
        }
    }

    private static int spread(int[] descending) {
        return descending[0] - descending[descending.length - 1];
    }
}
