/** The algorithms for barrier. */
@NullMarked
package io.rondo.collective.barrier;

import org.jspecify.annotations.NullMarked;
