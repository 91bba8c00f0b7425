/**
 * {@code rondo tune}. Each {@code Sweep} is one question with its candidate settings; a {@code CandidateTimer} measures them,
 * and {@code CandidateTimes} judges the timings. May use the benchmarks, inspect, and the tables of the library.
 */
@NullMarked
package io.rondo.tune;

import org.jspecify.annotations.NullMarked;
