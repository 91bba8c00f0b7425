/**
 * The algorithms for reduce and allreduce in shared memory, and their stand-in for a communicator that has no board. May
 * use schedule and node.
 */
@NullMarked
package io.rondo.collective.sharedreduce;

import org.jspecify.annotations.NullMarked;
