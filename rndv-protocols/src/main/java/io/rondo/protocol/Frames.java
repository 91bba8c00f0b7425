package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;

/**
 * What ranks say to each other, and how it is laid out.
 *
 * <pre>
 * eager        SHORT ->                       or   LONG ->  MORE ->  MORE ->
 *
 * get          OFFER(key) ->    the receiver copies                              &lt;- RELEASE
 * put          OFFER ->         &lt;- ASK(key) RELEASE    the sender copies         PUT_DONE ->
 * split        OFFER(key) ->    &lt;- ASK(key)            each copies half          PUT_DONE ->   &lt;- RELEASE
 * pipeline     OFFER ->         &lt;- ASK RELEASE         DATA ->  DATA ->
 *
 * byte         0        4           8           12         16        24          32
 * SHORT        type     context     source      tag        data...
 * LONG         type     context     source      tag        size      data...
 * MORE         type                                        data...
 * OFFER        type     context     source      tag        size      id, flags   key...
 * ASK          type     send id     receive id             size      position    key...
 * DATA         type     receive id  position               data...
 * the rest     type     id          value
 * </pre>
 *
 * <p>SHORT, LONG and OFFER carry an envelope, and are matched in the order they arrive. A sender that cannot use the key
 * of an ASK says so in PUT_DONE and sends DATA instead, so every rendezvous can end as a pipeline.
 */
final class Frames {
    static final int SHORT = 1;
    static final int LONG = 2;
    static final int MORE = 3;
    static final int OFFER = 4;
    static final int ASK = 5;
    static final int DATA = 6;

    /** The receiver will ask for nothing more. The value is one of the outcomes below. */
    static final int RELEASE = 7;

    /** The sender has answered the key of an ASK. The value is one of the outcomes below. */
    static final int PUT_DONE = 8;

    /** The sender wants to cancel an offer. If that is still unmatched, the answer is a RELEASE that says so. */
    static final int RETRACT = 9;

    /** The receiver holds too many unmatched messages (value 1), or no longer does (0). */
    static final int PAUSE = 10;

    /** The receiver's latest buffer was on a device (value 1) or not (0), and so will its next one probably be. */
    static final int MEMORY_HINT = 11;

    // Outcomes.
    static final int KEY_UNUSED = 0;
    static final int KEY_USED = 1;
    static final int RETRACTED = 2;

    // Flags of an offer.
    static final int FROM_DEVICE = 1;
    static final int FROM_HEAP = 4;

    /** The receiver may take the message without a receive, as if it had been eager. */
    static final int BUFFERABLE = 2;

    // Offsets.
    static final int HEAD = 0;
    static final int VALUE = 8;
    static final int SIZE = 16;
    static final int OFFER_ID = 24;
    static final int OFFER_FLAGS = 28;
    static final int ASK_POSITION = 24;

    // Header sizes.
    static final int HEADER = 16;
    static final int LONG_HEADER = 24;
    static final int KEYED_HEADER = 32;

    private Frames() {}

    /** Writes the two words that every frame begins with. Its subject is a context or an id. */
    static void putHeader(Memory frame, int type, int subject, long value) {
        frame.putLong(HEAD, pair(type, subject));
        frame.putLong(VALUE, value);
    }

    /** Two numbers as one word, so that a header takes two accesses and not four. */
    static long pair(int first, int second) {
        return ((long) second << Integer.SIZE) | (first & 0xFFFFFFFFL);
    }

    static int first(long pair) {
        return (int) pair;
    }

    static int second(long pair) {
        return (int) (pair >>> Integer.SIZE);
    }

    /** The flag of an offer from this kind of memory. */
    static int flagOf(MemoryKind from) {
        return (from == MemoryKind.DEVICE ? FROM_DEVICE : 0) | (from == MemoryKind.HEAP ? FROM_HEAP : 0);
    }

    static MemoryKind memoryOf(int flags) {
        if ((flags & FROM_DEVICE) != 0) {
            return MemoryKind.DEVICE;
        }
        return (flags & FROM_HEAP) != 0 ? MemoryKind.HEAP : MemoryKind.NATIVE;
    }

    /** Rejects a frame that breaks a rule, before anything is done with it. */
    static void require(boolean rule, String otherwise) {
        if (!rule) {
            throw ErrorClass.INTERN.error("%s", otherwise);
        }
    }
}
