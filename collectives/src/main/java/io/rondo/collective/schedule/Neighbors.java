package io.rondo.collective.schedule;

/**
 * Whom a rank receives from and sends to in a neighbourhood collective, in the order of the blocks of its buffers. A
 * missing neighbour is negative.
 *
 * @param cartesian whether the arrays hold the lower and then the upper neighbour of each dimension
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes the arrays, and instances are compared by identity.
public record Neighbors(int[] sources, int[] destinations, boolean cartesian) {}
