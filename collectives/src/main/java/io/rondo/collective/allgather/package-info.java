/** The algorithms for allgather and allgatherv that send messages. */
@NullMarked
package io.rondo.collective.allgather;

import org.jspecify.annotations.NullMarked;
