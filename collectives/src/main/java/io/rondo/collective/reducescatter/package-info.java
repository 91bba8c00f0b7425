/** The algorithms for reduce-scatter. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.reducescatter;

import org.jspecify.annotations.NullMarked;
