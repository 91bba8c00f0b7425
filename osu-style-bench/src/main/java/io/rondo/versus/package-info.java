/** Runs Rondo's benchmarks and the C baseline side by side, as child processes of one {@code mpirun}. */
@NullMarked
package io.rondo.versus;

import org.jspecify.annotations.NullMarked;
