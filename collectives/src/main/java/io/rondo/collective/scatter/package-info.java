/** The algorithms for scatter and scatterv. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.scatter;

import org.jspecify.annotations.NullMarked;
