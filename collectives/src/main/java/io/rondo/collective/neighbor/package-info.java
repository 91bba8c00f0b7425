/** The algorithms for the neighbourhood collectives. May use schedule. */
@NullMarked
package io.rondo.collective.neighbor;

import org.jspecify.annotations.NullMarked;
