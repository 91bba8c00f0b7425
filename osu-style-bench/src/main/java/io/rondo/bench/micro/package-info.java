/**
 * JMH benchmarks of single parts of the library, each beside what it has to beat. They may use any package, and are
 * left out of the distribution.
 */
@NullMarked
package io.rondo.bench.micro;

import org.jspecify.annotations.NullMarked;
