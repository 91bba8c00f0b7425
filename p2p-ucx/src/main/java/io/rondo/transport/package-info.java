/** What a transport is: ordered frames to a peer, and copies between two ranks' buffers. None is thread-safe. */
@NullMarked
package io.rondo.transport;

import org.jspecify.annotations.NullMarked;
