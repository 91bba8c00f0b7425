/** The transport between nodes, on UCP: frames are active messages, and zero-copy transfers are tagged messages. */
@NullMarked
package io.rondo.transport.ucx;

import org.jspecify.annotations.NullMarked;
