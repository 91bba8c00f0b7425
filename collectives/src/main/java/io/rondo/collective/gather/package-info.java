/** The algorithms for gather and gatherv. */
@NullMarked
package io.rondo.collective.gather;

import org.jspecify.annotations.NullMarked;
