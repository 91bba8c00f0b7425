/** Tests that run on every rank of a job: see {@link mpi.junit.MpiTest}. */
@NullMarked
package mpi.junit;

import org.jspecify.annotations.NullMarked;
