/** The collectives as package {@code mpi} calls them: on the immediate path, or on a schedule that is kept. */
@NullMarked
package io.rondo.collective;

import org.jspecify.annotations.NullMarked;
