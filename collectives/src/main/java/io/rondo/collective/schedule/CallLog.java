package io.rondo.collective.schedule;

import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The signatures of one rank's latest calls on a communicator. Calls are numbered from 1, alike on all ranks.
 *
 * <p>Ranks can disagree without any of them reading another's data, as when two are the root of one broadcast. So each
 * signature carries a digest of the calls before it, and the next call finds the difference. The digest starts anew after
 * a call in which every rank hears from all others, and agrees with anything between a failure and such a call: one
 * mistake is then not reported again and again.
 *
 * <p>The words are in native memory, since the immediate path enters its calls there; see {@code immediate_collective.c}.
 */
public final class CallLog {
    /** As many as fit in an active message. */
    private static final int LENGTH = 12;

    private static final long FRESH = Long.lowestOneBit(CallSignature.DIGEST);

    // The words of struct call_log. Other ranks get those below DIGEST.
    private static final int LAST = 0;
    private static final int ENTRIES = 1;
    private static final int DIGEST = ENTRIES + 2 * LENGTH;
    private static final int UNFINISHED = DIGEST + 1;
    private static final int UNFINISHED_SIGNATURE = DIGEST + 2;
    private static final int NEEDS_JAVA = DIGEST + 3;

    /** The number of the latest call that is known to have failed. */
    long lastFailed;

    /** It is the collector's to free, since a thread may still be about to call when another frees the communicator. */
    private final Memory words = Memory.of(ByteBuffer.allocateDirect((NEEDS_JAVA + 1) * Long.BYTES));

    /** Of the struct. */
    public final long address = words.address();

    CallLog() {
        set(DIGEST, FRESH);
    }

    /** Reads what another rank has written. */
    CallLog(ByteBuffer frame) {
        this();
        for (int word = 0; word < DIGEST; word++) {
            set(word, frame.getLong());
        }
    }

    void write(ByteBuffer frame) {
        for (int word = 0; word < DIGEST; word++) {
            frame.putLong(get(word));
        }
    }

    /**
     * Enters the next call, and returns its signature with the digest of those before.
     *
     * @param oneGroup false on an intercommunicator, where some ranks know only the kind of a call
     */
    long add(long signature, long size, boolean oneGroup, boolean synchronizes) {
        return add(address, signature, size, oneGroup, synchronizes);
    }

    /** The number of the latest call. */
    long last() {
        return get(LAST);
    }

    /** What the next call's signature will say about those before it. */
    long digest() {
        return get(DIGEST);
    }

    /** The number of a call that has begun on the immediate path and not ended; 0 if there is none. */
    long unfinished() {
        return get(UNFINISHED);
    }

    /** Makes that call a schedule's business, and returns its signature. */
    long takeUnfinished() {
        set(UNFINISHED, 0);
        return get(UNFINISHED_SIGNATURE);
    }

    /** Whether the immediate path must take the lock and ask before it begins a call. */
    void setNeedsJava(boolean needed) {
        set(NEEDS_JAVA, needed ? 1 : 0);
    }

    void noteFailure(long call) {
        lastFailed = Math.max(lastFailed, call);
        set(DIGEST, 0);
    }

    /** Whether, when a call began, all earlier ones had been compared with the other ranks'. */
    boolean wasComparedBefore(long call) {
        return (signature(call) & CallSignature.DIGEST) == FRESH;
    }

    /** Whether a failure came shortly before the latest call, or after it. */
    boolean hasFailedLately() {
        return get(DIGEST) == 0 || (signature(last()) & CallSignature.DIGEST) == 0;
    }

    boolean isClosed() {
        return (signature(last()) & CallSignature.KIND) == CallSignature.CLOSED;
    }

    boolean holds(long call) {
        return call > 0 && call <= last() && call > last() - LENGTH;
    }

    long signature(long call) {
        return get(ENTRIES + 2 * (int) (call % LENGTH));
    }

    long size(long call) {
        return get(ENTRIES + 2 * (int) (call % LENGTH) + 1);
    }

    /** How two ranks' logs differ in a call that both hold, or in those before it; null if they agree. */
    @Nullable
    String difference(long call, int rank, CallLog other, int otherRank) {
        for (long at = call; holds(at) && other.holds(at); at--) {
            if (CallSignature.differ(signature(at), size(at), other.signature(at), other.size(at))) {
                String both = CallSignature.describeBoth(
                        rank, signature(at), size(at), otherRank, other.signature(at), other.size(at));
                return at == call
                        ? disagreement(both)
                        : "the ranks disagreed on an earlier collective, number " + at + " on this communicator: "
                                + both;
            }
            if (CallSignature.conflicts(signature(at), other.signature(at)) == 0) {
                return null;
            }
        }
        return oldDifference(rank, otherRank);
    }

    static String disagreement(String bothCalls) {
        return "the ranks disagree on a collective: " + bothCalls;
    }

    static String oldDifference(int rank, int otherRank) {
        return "ranks " + Math.min(rank, otherRank) + " and " + Math.max(rank, otherRank)
                + " disagreed on one of their earlier collectives; RONDO_CHECK=1 finds it when it is made";
    }

    private long get(int word) {
        return words.getLong((long) word * Long.BYTES);
    }

    private void set(int word, long value) {
        words.putLong((long) word * Long.BYTES, value);
    }

    private static native long add(long log, long signature, long size, boolean oneGroup, boolean synchronizes);
}
