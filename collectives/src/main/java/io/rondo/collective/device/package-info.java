/**
 * Collectives on GPUs: scratch memory and arithmetic there, and the algorithms that work directly on the buffers of a
 * node's ranks. May use pattern, schedule, node, reduce and the modules below.
 */
@NullMarked
package io.rondo.collective.device;

import org.jspecify.annotations.NullMarked;
