/** The algorithms for reduce-scatter. */
@NullMarked
package io.rondo.collective.reducescatter;

import org.jspecify.annotations.NullMarked;
