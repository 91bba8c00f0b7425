package io.rondo.bench;

import java.util.List;

/**
 * The result at one size, the same on every rank.
 *
 * @param size in bytes
 * @param time of one iteration: half a round trip, a window, or one collective
 * @param wrong the elements that failed validation, over all ranks and rounds
 * @param path the protocol or algorithm that rank 0 used
 * @param overlap for a nonblocking collective, the microseconds of each {@code OverlapLoop.Phase}; otherwise empty
 */
record Measurement(long size, int iterations, Timing time, long wrong, String path, List<Double> overlap) {}
