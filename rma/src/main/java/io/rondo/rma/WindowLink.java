package io.rondo.rma;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * The general path: one rank's conversation with one other about one window. Each is the other's origin and target, and
 * sends it requests and replies, which are records in two {@link BatchStream}s. A target takes requests in their order.
 * Data that is short and on the host is part of a record. Other data is an ordinary message on the window's context, and
 * goes straight from or into the window by whichever protocol suits the two buffers.
 *
 * <pre>
 * requests  LAYOUT    slot, the layout as in {@link FlatLayout}
 *           ACCESS    operator, type, flags, slot, offset, count, bytes, [operand]
 *           LOCK      exclusive             answered by SIGNAL(LOCK_GRANTED)
 *           UNLOCK    exclusive             these three wait for the accesses before them
 *           COMPLETE
 *           FLUSH                           answered by SIGNAL(FLUSHED)
 * replies   RESULT    bytes, data
 *           SIGNAL    kind
 *           OUTSIDE   start, end            an access was refused, and its result is empty
 * </pre>
 */
final class WindowLink {
    // The kinds of record.
    static final byte LAYOUT = 1;
    static final byte ACCESS = 2;
    static final byte LOCK = 3;
    static final byte UNLOCK = 4;
    static final byte COMPLETE = 5;
    static final byte FLUSH = 6;
    static final byte RESULT = 7;
    static final byte SIGNAL = 8;
    static final byte OUTSIDE = 9;

    // The flags of an access.
    static final int OPERAND_IN_RECORD = 1;
    static final int FETCHES = 2;
    static final int RESULT_IN_RECORD = 4;

    static final int MOST_IN_RECORD = 4096;

    /** A target keeps this many layouts for each origin, who says which to replace. */
    static final int LAYOUT_SLOTS = 64;

    /** In place of a slot: the place is contiguous, and its count is its size. */
    static final int CONTIGUOUS = -1;

    // The tags on the window's context. Both sides start the messages of a tag in the order of the records.
    static final int REQUESTS = 0;
    static final int REPLIES = 1;
    static final int OPERANDS = 2;
    static final int RESULTS = 3;

    /** In place of a tag, in the header of a {@link WindowClosing}'s active message. */
    static final int CLOSING = 4;

    final Target peer;
    final BatchStream requests;
    final BatchStream replies;
    final LinkClient client;
    final LinkServer server;

    /** Whether it is being polled. */
    boolean awake;

    private final Window window;

    /** Whether a transfer has failed since the peer, of another job, has died. Waits find that out by themselves. */
    private boolean lost;

    WindowLink(Window window, Target peer) {
        this.window = window;
        this.peer = peer;
        requests = new BatchStream(window, this, REQUESTS);
        replies = new BatchStream(window, this, REPLIES);
        client = new LinkClient(window, this);
        server = new LinkServer(window, this);
    }

    /** Takes an active message, from its size on. It runs inside a poll of the transports, so it only queues. */
    void onMessage(int tag, ByteBuffer message) {
        (tag == REQUESTS ? requests : replies).onMessage(message);
        window.links.wake(this);
    }

    boolean poll() {
        try {
            if (lost) {
                return false;
            }
            boolean worked = serve();
            worked |= replies.send();
            return requests.send() || worked;
        } catch (RondoException e) {
            lost = e.errorClass == ErrorClass.PROC_ABORTED;
            if (!lost) {
                throw e;
            }
            return true;
        }
    }

    /** Takes the records that have arrived, as far as it can. */
    boolean serve() {
        try {
            boolean worked = client.poll();
            return server.poll() || worked;
        } catch (BufferUnderflowException | IndexOutOfBoundsException | ArithmeticException e) {
            throw malformed(e);
        } catch (RondoException e) {
            throw e.errorClass == ErrorClass.COUNT ? malformed(e) : e;
        }
    }

    boolean isIdle() {
        return lost || (client.isIdle() && server.isIdle() && requests.isIdle() && replies.isIdle());
    }

    void require(boolean rule, String otherwise) {
        if (!rule) {
            throw ErrorClass.INTERN.error("%s sent a malformed record: %s", peer, otherwise);
        }
    }

    private RondoException malformed(Exception cause) {
        return new RondoException(ErrorClass.INTERN, peer + " sent a malformed record: " + cause, cause);
    }
}
