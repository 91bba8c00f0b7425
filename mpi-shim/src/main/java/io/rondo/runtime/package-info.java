/** Puts one rank together from the layers below, and ends it. May use all of them, but not package {@code mpi}. */
@NullMarked
package io.rondo.runtime;

import org.jspecify.annotations.NullMarked;
