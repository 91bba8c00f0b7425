/** Programs written for MPJ Express. Their sources lie in {@code src/mpj}, since they need another package mpi. */
@NullMarked
package io.rondo.compat;

import org.jspecify.annotations.NullMarked;
