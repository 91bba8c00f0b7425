/** The algorithms for allreduce. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.allreduce;

import org.jspecify.annotations.NullMarked;
