/** Message buffers in every kind of memory, and the data that validates them. JCuda is used by one class. */
@NullMarked
package io.rondo.bench.buffer;

import org.jspecify.annotations.NullMarked;
