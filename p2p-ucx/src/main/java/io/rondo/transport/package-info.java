/**
 * What a transport is: ordered frames to a peer ({@link io.rondo.transport.Endpoint}), and copies straight between two ranks'
 * buffers ({@link io.rondo.transport.ZeroCopyPath}). Transports know nothing of matching or MPI, and none is thread-safe.
 * The subpackages implement them. May use memory, os, config and diagnostics.
 */
@NullMarked
package io.rondo.transport;

import org.jspecify.annotations.NullMarked;
