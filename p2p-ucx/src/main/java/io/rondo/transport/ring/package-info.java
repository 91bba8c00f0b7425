/** A queue of frames in memory that one writer and one reader share. May use only memory. */
@NullMarked
package io.rondo.transport.ring;

import org.jspecify.annotations.NullMarked;
