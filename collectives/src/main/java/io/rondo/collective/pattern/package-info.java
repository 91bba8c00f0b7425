/** Patterns of communication that serve several operations. */
@NullMarked
package io.rondo.collective.pattern;

import org.jspecify.annotations.NullMarked;
