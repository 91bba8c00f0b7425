/** The algorithm for the neighbourhood collectives. */
@NullMarked
package io.rondo.collective.neighbor;

import org.jspecify.annotations.NullMarked;
