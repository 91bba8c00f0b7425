/** The algorithms for collectives on intercommunicators. May use schedule, pattern and node. */
@NullMarked
package io.rondo.collective.inter;

import org.jspecify.annotations.NullMarked;
