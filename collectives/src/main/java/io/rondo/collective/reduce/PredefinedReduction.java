package io.rondo.collective.reduce;

/** A reduction that says what it computes, so that a device can compute it too. */
public interface PredefinedReduction extends Reduction {
    Operator operator();

    NumberType type();
}
