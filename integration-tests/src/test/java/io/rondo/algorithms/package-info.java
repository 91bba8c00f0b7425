/** The collective algorithms in real processes. */
@NullMarked
package io.rondo.algorithms;

import org.jspecify.annotations.NullMarked;
