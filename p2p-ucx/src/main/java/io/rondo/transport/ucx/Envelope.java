package io.rondo.transport.ucx;

import io.rondo.memory.Memory;

/**
 * What follows the frames of an active message. UCX tells neither who sent a message nor in which order: with several
 * rails a short one overtakes a long one. So a sender numbers its messages to each peer, wrapping round.
 *
 * <pre>
 * WHOLE    a frame                                              | int number | int label
 * BRIEF    a tiny frame                                         | int label
 * PARCEL   long length | a frame, padded to 8 | long length ... | int number | int label
 *
 * label    sender's rank, 22 bits | the number's lowest 8 | form, 2 bits
 * </pre>
 *
 * <p>The brief form keeps a message of 8 bytes within one cache line of UCX's shared memory. Tiny messages on one
 * connection keep their order among themselves, so the number of the last one supplies the missing bits.
 */
final class Envelope {
    static final int WHOLE = 0;
    static final int BRIEF = 1;
    static final int PARCEL = 2;

    static final int MOST_BYTES = 2 * Integer.BYTES;
    static final int TINY_FRAME_BYTES = 24;

    /** How far a brief message's number may be ahead of the last tiny one's. */
    static final int BRIEF_REACH = 64;

    private static final int FORM_BITS = 2;
    private static final int SENDER_SHIFT = FORM_BITS + Byte.SIZE;

    private Envelope() {}

    static int bytes(int form) {
        return form == BRIEF ? Integer.BYTES : MOST_BYTES;
    }

    /** Writes an envelope after a message's frames, and returns the size of the whole. */
    static int write(Memory message, int frameBytes, int form, int sender, int number) {
        int end = frameBytes + bytes(form);
        if (form != BRIEF) {
            message.putInt(frameBytes, number);
        }
        message.putInt(end - Integer.BYTES, sender << SENDER_SHIFT | (number & 0xFF) << FORM_BITS | form);
        return end;
    }

    static int label(Memory message) {
        return message.getInt(message.size() - Integer.BYTES);
    }

    static int form(int label) {
        return label & ((1 << FORM_BITS) - 1);
    }

    static int sender(int label) {
        return label >>> SENDER_SHIFT;
    }

    static int number(Memory message, int label, int lastTiny) {
        return form(label) == BRIEF
                ? lastTiny + (byte) ((label >> FORM_BITS) - lastTiny)
                : message.getInt(message.size() - MOST_BYTES);
    }

    /** The room that a frame takes in a parcel. */
    static int entryBytes(Memory frame) {
        return Long.BYTES + (((int) frame.size() + Long.BYTES - 1) & -Long.BYTES);
    }
}
