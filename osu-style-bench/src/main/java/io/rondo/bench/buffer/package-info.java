/** Message buffers in every kind of memory, and the data that validates them. JCuda is loaded only for the GPU. */
@NullMarked
package io.rondo.bench.buffer;

import org.jspecify.annotations.NullMarked;
