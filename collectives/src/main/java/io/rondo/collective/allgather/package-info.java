/** The algorithms for allgather and allgatherv. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.allgather;

import org.jspecify.annotations.NullMarked;
