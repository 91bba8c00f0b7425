/** What a reduction computes: the predefined operations and types, and the shape that users' own take. */
@NullMarked
package io.rondo.collective.op;

import org.jspecify.annotations.NullMarked;
