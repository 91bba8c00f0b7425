/**
 * The collectives as package {@code mpi} calls them: turns arguments into schedules, keeps those for the next call, and
 * starts them. May use every package below it.
 */
@NullMarked
package io.rondo.collective;

import org.jspecify.annotations.NullMarked;
