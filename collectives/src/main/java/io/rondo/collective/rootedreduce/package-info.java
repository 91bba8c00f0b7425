/** The algorithms for the reduction to one root. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.rootedreduce;

import org.jspecify.annotations.NullMarked;
