/** Package {@code mpi} in real processes: self-checking cases, and the tests that run them as jobs. */
@NullMarked
package io.rondo.api;

import org.jspecify.annotations.NullMarked;
