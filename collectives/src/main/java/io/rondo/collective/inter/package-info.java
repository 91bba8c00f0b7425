/** The algorithms for collectives on intercommunicators. May use schedule and pattern. */
@NullMarked
package io.rondo.collective.inter;

import org.jspecify.annotations.NullMarked;
