/**
 * The transport between nodes, on UCX's UCP layer: frames are active messages, and direct copies are tagged messages.
 * Every decision is made here; the C beneath it only passes calls on and queues UCX's callbacks. May use transport,
 * memory, os, config and diagnostics.
 */
@NullMarked
package io.rondo.transport.ucx;

import org.jspecify.annotations.NullMarked;
