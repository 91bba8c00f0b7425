/**
 * Which receive gets which message: MPI's matching rules, at a cost that does not depend on how much else is waiting.
 * Pure data structures that allocate nothing per message. Depends on nothing.
 */
@NullMarked
package io.rondo.match;

import org.jspecify.annotations.NullMarked;
