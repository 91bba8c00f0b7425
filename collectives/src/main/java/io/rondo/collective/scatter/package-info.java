/** The algorithms for scatter and scatterv. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.scatter;

import org.jspecify.annotations.NullMarked;
