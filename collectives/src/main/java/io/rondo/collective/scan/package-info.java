/** The algorithms for the inclusive and the exclusive scan. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.scan;

import org.jspecify.annotations.NullMarked;
