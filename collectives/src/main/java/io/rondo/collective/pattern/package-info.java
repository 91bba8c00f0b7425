/** Patterns of communication that the algorithms of several operations are made of. May use schedule and node. */
@NullMarked
package io.rondo.collective.pattern;

import org.jspecify.annotations.NullMarked;
