/**
 * {@code rondo tune}. Each {@code Study} is one question with its candidate settings; a {@code Contest} measures them,
 * and {@code Scores} judges the timings. May use the benchmarks, inspect, and the tables of the library.
 */
@NullMarked
package io.rondo.tune;

import org.jspecify.annotations.NullMarked;
