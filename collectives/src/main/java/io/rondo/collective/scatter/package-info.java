/** The algorithms for scatter and scatterv. */
@NullMarked
package io.rondo.collective.scatter;

import org.jspecify.annotations.NullMarked;
