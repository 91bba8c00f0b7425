package io.rondo.bench.loop;

/**
 * A rank's place in a benchmark of pairs: with {@code n} pairs, rank {@code i} leads and rank {@code n + i} follows.
 */
public record RankPair(int rank, int pairs) {
    public boolean leads() {
        return rank < pairs;
    }

    public boolean takesPart() {
        return rank < 2 * pairs;
    }

    int partner() {
        return leads() ? rank + pairs : rank - pairs;
    }
}
