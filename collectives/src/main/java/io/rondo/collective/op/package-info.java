/**
 * What a reduction computes: the predefined operations on the predefined types, and the shape that users' own take.
 * Knows nothing of ranks or algorithms. May use memory, datatype and diagnostics.
 */
@NullMarked
package io.rondo.collective.op;

import org.jspecify.annotations.NullMarked;
