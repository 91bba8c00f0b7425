/** The algorithms for reduce. All but the binomial one serve allreduce too. */
@NullMarked
package io.rondo.collective.reduce;

import org.jspecify.annotations.NullMarked;
