/**
 * The benchmark commands and the {@code Harness} behind them. Messages go through package {@code mpi}
 * alone, as a user's would.
 */
@NullMarked
package io.rondo.bench;

import org.jspecify.annotations.NullMarked;
