/**
 * The API of MPJ Express and mpiJava, as a translation onto Rondo's own, whose classes are written {@code mpi.Comm} and
 * so on here.
 *
 * <p>The build swaps the names: in the jar this package is {@code mpi}, and Rondo's own is {@code io.rondo.shim}. Only
 * {@code mpi.MPIException} keeps its name, so that the class of this package takes its place and no call needs to convert
 * an exception.
 */
@NullMarked
package io.rondo.mpj;

import org.jspecify.annotations.NullMarked;
