/**
 * {@code rondo versus}: runs Rondo and C Open MPI side by side, as child processes. {@code JobCommands} knows their
 * command lines, {@code AlternatingTurns} and {@code ColdStarts} measure, and {@code RatioTable} shows the results.
 */
@NullMarked
package io.rondo.versus;

import org.jspecify.annotations.NullMarked;
