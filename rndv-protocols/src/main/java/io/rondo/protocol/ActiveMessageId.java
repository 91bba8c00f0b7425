package io.rondo.protocol;

/** The features that talk through {@link PointToPoint#sendActive}, each to the handler that it has registered. */
public enum ActiveMessageId {
    FINALIZE,
    WINDOW,
    FILE,
    COLLECTIVE
}
