/** The algorithms for the inclusive and the exclusive scan. May use schedule. */
@NullMarked
package io.rondo.collective.scan;

import org.jspecify.annotations.NullMarked;
