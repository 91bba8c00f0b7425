/**
 * Which protocol a message takes: a table by peer, memory pair and size, built from defaults and settings, that can say
 * where each entry came from. May use config, and the names of transports and memories.
 */
@NullMarked
package io.rondo.selection;

import org.jspecify.annotations.NullMarked;
