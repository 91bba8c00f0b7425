/** Frames and direct copies between ranks of one node. May use the transport interfaces, memory, os and config. */
@NullMarked
package io.rondo.transport.shm;

import org.jspecify.annotations.NullMarked;
