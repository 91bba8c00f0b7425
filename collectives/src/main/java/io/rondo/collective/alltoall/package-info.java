/** The algorithms for alltoall and its v and w forms. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.alltoall;

import org.jspecify.annotations.NullMarked;
