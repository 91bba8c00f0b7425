/** The algorithms for alltoall and its v and w forms. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.alltoall;

import org.jspecify.annotations.NullMarked;
