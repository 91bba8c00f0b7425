/**
 * Making things happen while a thread waits: operations, the polling loop, sleeping, and the lock that lets several
 * threads share a rank. Knows nothing of messages. May use the transport interfaces, config, os and diagnostics.
 */
@NullMarked
package io.rondo.progress;

import org.jspecify.annotations.NullMarked;
