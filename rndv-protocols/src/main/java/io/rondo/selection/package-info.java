/** Which protocol a message takes: a table by peer, memory pair and size that knows where each entry came from. */
@NullMarked
package io.rondo.selection;

import org.jspecify.annotations.NullMarked;
