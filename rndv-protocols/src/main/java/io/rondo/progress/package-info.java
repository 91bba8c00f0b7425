/** What makes operations advance: the polling loop, the background thread, and the rank's lock. */
@NullMarked
package io.rondo.progress;

import org.jspecify.annotations.NullMarked;
