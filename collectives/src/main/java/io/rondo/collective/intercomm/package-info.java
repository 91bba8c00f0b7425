/** The algorithms for collectives on intercommunicators. */
@NullMarked
package io.rondo.collective.intercomm;

import org.jspecify.annotations.NullMarked;
