/** How jobs find each other: ports, published names and spawning. Once they have met, their messages go the usual way. */
@NullMarked
package io.rondo.dynamic;

import org.jspecify.annotations.NullMarked;
