/** The algorithms for gather and gatherv. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.gather;

import org.jspecify.annotations.NullMarked;
