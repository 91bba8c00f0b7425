/**
 * Groups, communicators and topologies: who the members are, and how they agree on a new communicator. May use the
 * point-to-point layer, the progress engine and the collectives; knows nothing of package {@code mpi}.
 */
@NullMarked
package io.rondo.comm;

import org.jspecify.annotations.NullMarked;
