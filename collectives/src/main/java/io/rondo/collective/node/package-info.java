/**
 * The shared memory in which the ranks of one communicator on one node meet: how it is laid out, set up and rationed.
 * Knows no schedule and no algorithm. May use the modules below.
 */
@NullMarked
package io.rondo.collective.node;

import org.jspecify.annotations.NullMarked;
