/**
 * MPI 3.1 for Java, with the signatures of Open MPI's bindings. Start at {@link mpi.MPI} and {@link mpi.Comm}.
 *
 * <p>This package checks arguments, translates them and delegates. It holds the library's only static state, and may
 * use the packages under {@code io.rondo}, none of which shows in its signatures.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
