/** The algorithms that serve allreduce alone. */
@NullMarked
package io.rondo.collective.allreduce;

import org.jspecify.annotations.NullMarked;
