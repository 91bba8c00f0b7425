/** The algorithms for the inclusive and the exclusive scan. */
@NullMarked
package io.rondo.collective.scan;

import org.jspecify.annotations.NullMarked;
