/** The algorithms for broadcast. */
@NullMarked
package io.rondo.collective.bcast;

import org.jspecify.annotations.NullMarked;
