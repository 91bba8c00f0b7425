/** The algorithms for reduce-scatter. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.reducescatter;

import org.jspecify.annotations.NullMarked;
