/** Patterns of communication that the algorithms of several operations are made of. */
@NullMarked
package io.rondo.collective.pattern;

import org.jspecify.annotations.NullMarked;
