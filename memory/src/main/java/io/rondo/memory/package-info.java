/**
 * Spans of bytes wherever they live: in arrays, buffers, native, shared or device memory; and copies between them, or
 * to and from another process. No other package touches raw
 * memory. Depends only on os and diagnostics.
 */
@NullMarked
package io.rondo.memory;

import org.jspecify.annotations.NullMarked;
