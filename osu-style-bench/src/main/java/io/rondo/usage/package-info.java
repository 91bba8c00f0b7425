/** Reading the command lines of the benchmarks and their tools. */
@NullMarked
package io.rondo.usage;

import org.jspecify.annotations.NullMarked;
