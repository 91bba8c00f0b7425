/** Point-to-point messages: eager and rendezvous over any transport. Start at PointToPoint, and then Frames. */
@NullMarked
package io.rondo.protocol;

import org.jspecify.annotations.NullMarked;
