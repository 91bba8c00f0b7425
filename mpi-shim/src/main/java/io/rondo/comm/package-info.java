/** Groups, communicators and topologies: who the members are, and how they agree on a new communicator. */
@NullMarked
package io.rondo.comm;

import org.jspecify.annotations.NullMarked;
