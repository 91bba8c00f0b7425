/** The algorithms whose kernels work directly on the device buffers of all a node's ranks. */
@NullMarked
package io.rondo.collective.device;

import org.jspecify.annotations.NullMarked;
