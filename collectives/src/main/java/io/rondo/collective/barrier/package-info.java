/** The algorithms for barrier. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.barrier;

import org.jspecify.annotations.NullMarked;
