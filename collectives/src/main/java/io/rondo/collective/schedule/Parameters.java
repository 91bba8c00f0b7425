package io.rondo.collective.schedule;

/**
 * The numbers that shape algorithms, equal on all ranks. The settings of the same names explain them.
 *
 * @param check whether ranks compare their arguments before each collective
 */
public record Parameters(
        long segmentBytes,
        long streamChunkBytes,
        int streamWindow,
        int streamAggregators,
        int alltoallPeers,
        int alltoallChannels,
        boolean check) {}
