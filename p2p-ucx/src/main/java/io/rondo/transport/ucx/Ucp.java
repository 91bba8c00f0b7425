package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.os.NativeLibrary;
import org.jspecify.annotations.Nullable;

/**
 * Unchecked calls into UCX. Handles are positive, and a negative result is a UCX status. A call that takes a token
 * starts an operation: it returns {@link #OK} if that has already ended, and else a request, whose end a later
 * {@link #poll} reports with the token.
 */
final class Ucp {
    static final int OK = 0;
    static final int TRUNCATED = -9;
    static final int BUSY = -15;
    static final int CANCELLED = -16;

    static {
        NativeLibrary.require();
    }

    private Ucp() {}

    /** Passes a result through, unless it is a failure to do {@code what}. */
    static long require(long result, String what) {
        if (result < 0) {
            throw failure(result, what);
        }
        return result;
    }

    static RondoException failure(long status, String what) {
        return ErrorClass.OTHER.error("UCX cannot %s: %s", what, describeStatus((int) status));
    }

    /** Sets a variable in the environment that C code sees. */
    static native void setVariable(String name, String value);

    /** Opens libucp, which all calls below need. Returns null, or what the loader objects to. */
    static native @Nullable String load(String library);

    static native String version();

    private static native String describeStatus(int status);

    static native long createContext(int ranks, int localRanks, boolean wakeup);

    static native void destroyContext(long context);

    static native boolean supportsCuda(long context);

    /** The settings that a new context would have, from the environment and from files, as lines of NAME=VALUE. */
    static native String printSettings();

    static native String printContext(long context);

    static native String printConnection(long endpoint);

    static native long register(long context, long address, long bytes, boolean hostMemory);

    static native void unregister(long context, long registration);

    static native long createWorker(long context);

    static native void destroyWorker(long worker);

    static native byte @Nullable [] address(long worker);

    static native int eventDescriptor(long worker);

    /** Gives up the last batch of events and advances UCX. Returns the next batch, or 0 if nothing happened. */
    static native long poll(long worker);

    /** Whether all that UCX has reported as sent has left. If that is not known, this starts a flush. */
    static native boolean isFlushed(long worker);

    /** Asks that the event descriptor announce the next event. Returns {@link #BUSY} if one is here already. */
    static native int arm(long worker);

    /**
     * UCX gives the connections that two workers open to each other the same sockets, but none that is set aside.
     *
     * @param lostWord 0, or the address of an int that a poll sets once the peer has gone; both sides must give one
     */
    static native long connect(long worker, byte[] address, boolean aside, long lostWord);

    /** Unless it is forced, UCX keeps what the peer could still send on until the worker is destroyed. */
    static native long disconnect(long worker, long endpoint, boolean forced, long token);

    static native int channelBytes();

    /** Sets up the frames to and from a peer in so many bytes, and returns where in them the {@link Sequencer}'s state is. */
    static native int openChannel(long channel, long worker, int rank, int peer, boolean keepsItsConnection);

    static native void sendFramesOn(long channel, long connection, boolean needsFlush);

    /** Gives the immediate path its send buffer. */
    static native void lendBuffer(long worker, long address, long registration);

    /** Appends the trailer to a frame in a send buffer, and sends it. */
    static native long sendFrame(long channel, long address, int bytes, long registration, long token);

    /** Writes the frame first, from what {@link UcxEndpoint#send} was given. */
    static native long fillAndSendFrame(
            long channel,
            long address,
            long head,
            long word,
            @Nullable Object array,
            long offset,
            int bytes,
            long registration,
            long token);

    /** The registration may be {@link RegistrationCache#NONE}. */
    static native long sendTagged(
            long worker,
            long endpoint,
            long tag,
            long address,
            long bytes,
            boolean hostMemory,
            long registration,
            long token);

    static native long receiveTagged(
            long worker, long tag, long address, long bytes, boolean hostMemory, long registration, long token);

    /** Ends a receive that has not matched yet, with {@link #CANCELLED}; does nothing to any other request. */
    static native void cancel(long worker, long request);
}
