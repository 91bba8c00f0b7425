package io.rondo.comm;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Cuts and joins the int arrays in which ranks, ids and edges are listed. Each result is a new array. */
final class Tables {
    private Tables() {}

    /** One column of a table whose rows lie one after another. */
    static int[] column(int[] table, int width, int column) {
        return IntStream.range(0, table.length / width)
                .map(row -> table[row * width + column])
                .toArray();
    }

    static int[] pick(int[] values, int[] indexes) {
        return Arrays.stream(indexes).map(index -> values[index]).toArray();
    }

    static int[] concat(int[] first, int[] second) {
        return IntStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }
}
