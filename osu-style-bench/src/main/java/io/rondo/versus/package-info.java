/**
 * {@code rondo versus}: runs Rondo and its peers side by side, as child processes. A {@code Match} is what was asked
 * for, a {@code Bout} measures a part of it, and {@code Scores} makes the table. May use the benchmarks.
 */
@NullMarked
package io.rondo.versus;

import org.jspecify.annotations.NullMarked;
