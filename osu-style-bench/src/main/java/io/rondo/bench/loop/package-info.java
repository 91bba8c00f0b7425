/** The timed loops, written on package {@code mpi} alone. The C baseline has the same ones. */
@NullMarked
package io.rondo.bench.loop;

import org.jspecify.annotations.NullMarked;
