/** Which receive gets which message: MPI's matching rules, at a cost that does not depend on what else waits. */
@NullMarked
package io.rondo.match;

import org.jspecify.annotations.NullMarked;
