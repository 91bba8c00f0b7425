/** The algorithms for broadcast. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.bcast;

import org.jspecify.annotations.NullMarked;
