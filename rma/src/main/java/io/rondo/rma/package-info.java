/** One-sided communication: windows, their epochs, and the paths by which an access reaches its target. */
@NullMarked
package io.rondo.rma;

import org.jspecify.annotations.NullMarked;
