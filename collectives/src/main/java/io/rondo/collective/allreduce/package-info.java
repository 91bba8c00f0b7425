/** The algorithms for allreduce. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.allreduce;

import org.jspecify.annotations.NullMarked;
