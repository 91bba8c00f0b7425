/** Zero-copy transfers to and from a node's GPU buffers, beside whichever transport has the frames. See Devices. */
@NullMarked
package io.rondo.transport.cudaipc;

import org.jspecify.annotations.NullMarked;
