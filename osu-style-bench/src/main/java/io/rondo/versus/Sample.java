package io.rondo.versus;

import java.util.stream.Stream;

/**
 * The result of one job's turn at one size.
 *
 * @param micros the time of an iteration
 * @param overlap the percentage of a nonblocking collective's time that a computation hid
 * @param garbage the heap bytes that rank 0 allocated in an iteration
 */
record Sample(long size, double micros, Cores cores, double overlap, double garbage) {
    /** How far apart the two ranks' cores were, by the time of a cache line's hop before and after the turn. */
    enum Cores {
        NEAR("near"),
        FAR("far"),
        /** Near at one end of the turn and far at the other, so it is compared with nothing. */
        MOVED("moved"),
        /** Not measured: on a GPU, between hosts, or with other than two ranks. */
        ANY("any");

        final String label;

        Cores(String label) {
            this.label = label;
        }
    }

    /** Reads the numbers with which a server answers. */
    static Sample parse(long size, String answer, int farNanos) {
        double[] numbers = numbers(answer);
        boolean farBefore = numbers[1] >= farNanos;
        boolean farAfter = numbers[2] >= farNanos;
        Cores cores = farBefore != farAfter ? Cores.MOVED : farBefore ? Cores.FAR : Cores.NEAR;
        return new Sample(size, numbers[0], numbers[1] == 0 ? Cores.ANY : cores, numbers[3], numbers[4]);
    }

    static double[] numbers(String answer) {
        return Stream.of(answer.strip().split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
