/**
 * Where in a buffer a message's bytes lie: layouts, and the one buffer model built on them. Knows nothing of ranks. May
 * use memory and diagnostics.
 */
@NullMarked
package io.rondo.datatype;

import org.jspecify.annotations.NullMarked;
