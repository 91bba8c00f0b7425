package io.rondo.protocol;

/** The features that talk through {@link PointToPoint#sendActive}, each to the handler that it has registered. */
public enum ActiveMessageId {
    FINALIZE,
    FREED,
    WINDOW,
    FILE,
    COLLECTIVE
}
