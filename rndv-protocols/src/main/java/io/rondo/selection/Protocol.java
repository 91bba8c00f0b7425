package io.rondo.selection;

import java.util.Locale;

/** The ways that a message's bytes travel. All but the first are rendezvous schemes: they wait for the receive. */
public enum Protocol {
    /** Sent at once in frames, and kept by the receiver if no receive is posted. */
    EAGER,
    /** The receiver copies straight from the sender's buffer. */
    GET,
    /** The sender copies straight into the receiver's buffer. */
    PUT,
    /** The receiver gets one half while the sender puts the other. */
    SPLIT,
    /** In frames, with the sender filling some while the receiver empties others. Serves any two buffers. */
    PIPELINE;

    /** The name that users see and type. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
