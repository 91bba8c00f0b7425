/** Spans of bytes in arrays, native, shared or device memory, and copies between them. */
@NullMarked
package io.rondo.memory;

import org.jspecify.annotations.NullMarked;
