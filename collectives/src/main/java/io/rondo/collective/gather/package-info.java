/** The algorithms for gather and gatherv. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.gather;

import org.jspecify.annotations.NullMarked;
