/** The algorithms for allgather and allgatherv. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.allgather;

import org.jspecify.annotations.NullMarked;
