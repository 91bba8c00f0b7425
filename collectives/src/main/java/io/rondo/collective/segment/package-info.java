/** The shared memory through which a communicator's ranks on one node pass data. */
@NullMarked
package io.rondo.collective.segment;

import org.jspecify.annotations.NullMarked;
