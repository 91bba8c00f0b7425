/**
 * Point-to-point messages: the eager and rendezvous protocols over any transport. Start at {@link
 * io.rondo.protocol.PointToPoint}; {@code Frames} draws the conversations. May use the rest of this module, and the network
 * through the transport interfaces.
 */
@NullMarked
package io.rondo.protocol;

import org.jspecify.annotations.NullMarked;
