/** The algorithms for alltoall and its v and w forms. The one in shared memory serves allgather too. */
@NullMarked
package io.rondo.collective.alltoall;

import org.jspecify.annotations.NullMarked;
