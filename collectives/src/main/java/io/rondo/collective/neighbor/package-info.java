/** The algorithms for the neighbourhood collectives. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.neighbor;

import org.jspecify.annotations.NullMarked;
