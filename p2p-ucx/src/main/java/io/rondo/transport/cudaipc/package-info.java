/**
 * Copies between the GPU buffers of one node's ranks, through CUDA's inter-process mappings, and between those and host
 * memory. It carries no frames: it is a {@link io.rondo.transport.ZeroCopyPath} beside whichever transport does.
 * {@link io.rondo.transport.cudaipc.Devices} is the way in. May use cuda and what transport may.
 */
@NullMarked
package io.rondo.transport.cudaipc;

import org.jspecify.annotations.NullMarked;
