/** Where in a buffer a message's bytes lie: layouts, and the one buffer model built on them. */
@NullMarked
package io.rondo.datatype;

import org.jspecify.annotations.NullMarked;
