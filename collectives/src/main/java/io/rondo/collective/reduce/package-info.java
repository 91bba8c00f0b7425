/** The algorithms for reduce, and those in shared memory, which serve allreduce too. */
@NullMarked
package io.rondo.collective.reduce;

import org.jspecify.annotations.NullMarked;
