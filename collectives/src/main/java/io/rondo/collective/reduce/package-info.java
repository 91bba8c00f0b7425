/** The algorithms for the reduction to one root. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.reduce;

import org.jspecify.annotations.NullMarked;
