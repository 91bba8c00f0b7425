/** The algorithms for the inclusive and the exclusive scan. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.scan;

import org.jspecify.annotations.NullMarked;
