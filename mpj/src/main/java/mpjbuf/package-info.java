/** As much of MPJ Express's buffer layer as {@code Pack} and {@code Unpack} need. */
@NullMarked
package mpjbuf;

import org.jspecify.annotations.NullMarked;
