package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;

/**
 * What ranks say to each other, and how it is laid out. RTS is a request to send, CTS clear to send, and FIN says that the
 * receiver will ask for nothing more.
 *
 * <pre>
 * eager       EAGER_ONLY ->              or   EAGER_FIRST ->  EAGER_MORE ->  EAGER_MORE ->
 *
 * get         RTS(key) ->    the receiver copies                          &lt;- FIN
 * put         RTS ->         &lt;- CTS(key) FIN    the sender copies         PUT_DONE ->
 * split       RTS(key) ->    &lt;- CTS(key)        each copies half          PUT_DONE ->   &lt;- FIN
 * pipeline    RTS ->         &lt;- CTS FIN         DATA ->  DATA ->
 *
 * word         0                  1                     2      3         4           5                6
 * EAGER_ONLY   type, context      source, tag           data...
 * EAGER_FIRST  type, context      source, tag           size   call      call size   data...
 * EAGER_MORE   type                                     data...
 * RTS          type, context      source, tag           size   call      call size   send id, flags   serial   key...
 * CTS          type, send id      receive id, key's     size   position  key...
 *                                 transport
 * DATA         type, receive id   position              data...
 * ACTIVE       type, handler id                         data...
 * the rest     type, id           value
 * </pre>
 *
 * <p>EAGER_ONLY, EAGER_FIRST and RTS carry an envelope, and are matched in the order they arrive. The two bits below the
 * type hold the {@link ValueOrder} of the sender's buffer, and the 24 above it the {@link Payload#stamp}.
 * The call is a collective's signature, or in an enqueued message the receiver's entry in the sender's control block.
 * A sender that cannot use the key of a CTS says so in PUT_DONE and
 * sends DATA instead, so every rendezvous can end as a pipeline.
 */
final class Frames {
    static final int ORDER_MASK = 3;
    static final int TYPE_MASK = 63 << 2;
    static final int STAMP_SHIFT = 8;

    static final int EAGER_ONLY = 1 << 2;
    static final int EAGER_FIRST = 2 << 2;
    static final int EAGER_MORE = 3 << 2;
    static final int RTS = 4 << 2;
    static final int CTS = 5 << 2;
    static final int DATA = 6 << 2;
    /** The value says whether the receiver used the key of the RTS. */
    static final int FIN = 7 << 2;
    /** The value says whether the sender used the key of the CTS. */
    static final int PUT_DONE = 8 << 2;
    /** The sender has cancelled an RTS, which the receiver may now forget. */
    static final int CANCEL = 9 << 2;
    /** The receiver holds too many unexpected messages (value 1), or no longer does (0). */
    static final int PAUSE = 10 << 2;
    /** The receiver's latest buffer was on a device (value 1) or not (0), and so will its next one probably be. */
    static final int MEMORY_HINT = 11 << 2;
    /** An active message: it goes to a registered handler instead of being matched. */
    static final int ACTIVE = 12 << 2;

    // Words.
    static final int HEAD = 0;
    static final int VALUE = 1;
    static final int SIZE = 2;
    static final int CALL = 3;
    static final int CALL_SIZE = 4;
    static final int RTS_ID = 5;
    static final int RTS_SERIAL = 6;
    static final int CTS_POSITION = 3;

    // Header sizes, in words.
    static final int SHORT_WORDS = 2;
    static final int CTS_WORDS = 4;
    static final int FIRST_WORDS = 5;
    static final int RTS_WORDS = 7;

    // The flags of an RTS. Above them stands the transport of its key.
    static final int FROM_DEVICE = 1;
    static final int FROM_HEAP = 2;
    /** The receiver may fetch the message without a receive, as if it had been eager. */
    static final int BUFFERABLE = 4;
    /** The sender's buffer is not contiguous, so it can serve no put. */
    static final int HAS_GAPS = 8;
    /** The message is empty, and waits for a stream. The receiver asks for an empty DATA frame, which comes after that wait. */
    static final int AWAITS_STREAM = 16;

    static final int FLAG_BITS = 5;

    private Frames() {}

    /** The first word of an envelope. */
    static long head(int type, Payload data, int context) {
        return pair(data.stamp << STAMP_SHIFT | type | data.order().ordinal(), context);
    }

    /** Two numbers as one word. */
    static long pair(int first, int second) {
        return ((long) second << Integer.SIZE) | (first & 0xFFFFFFFFL);
    }

    static int first(long pair) {
        return (int) pair;
    }

    static int second(long pair) {
        return (int) (pair >>> Integer.SIZE);
    }

    /** Rejects a frame that breaks a rule, before anything is done with it. */
    static void require(boolean rule, String otherwise) {
        if (!rule) {
            throw ErrorClass.INTERN.error("%s", otherwise);
        }
    }
}
