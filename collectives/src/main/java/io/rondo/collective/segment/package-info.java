/**
 * The shared memory through which the ranks of one communicator on one node pass data: its set-up, its quota, and its
 * sequence flags. Knows no schedule and no algorithm.
 */
@NullMarked
package io.rondo.collective.segment;

import org.jspecify.annotations.NullMarked;
