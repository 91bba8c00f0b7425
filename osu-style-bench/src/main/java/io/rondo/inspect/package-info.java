/** {@code rondo explain} and {@code rondo info}. They read the library, {@code /proc} and {@code /sys}, and change nothing. */
@NullMarked
package io.rondo.inspect;

import org.jspecify.annotations.NullMarked;
