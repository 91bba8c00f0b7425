/** The algorithms for allreduce that send messages. */
@NullMarked
package io.rondo.collective.allreduce;

import org.jspecify.annotations.NullMarked;
