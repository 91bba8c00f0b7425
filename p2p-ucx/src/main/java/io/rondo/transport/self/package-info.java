/** A rank's messages to itself. May use the transport interfaces, ring and memory. */
@NullMarked
package io.rondo.transport.self;

import org.jspecify.annotations.NullMarked;
