/**
 * What makes operations advance: the polling loop, run by a thread that waits or else in the background, and the lock that
 * lets any thread use a rank. Knows nothing of messages. May use the transport interfaces, config, os and diagnostics.
 */
@NullMarked
package io.rondo.progress;

import org.jspecify.annotations.NullMarked;
