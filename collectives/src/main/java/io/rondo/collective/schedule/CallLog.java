package io.rondo.collective.schedule;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The signatures of one rank's latest calls on a communicator. Calls are numbered from 1, alike on all ranks.
 *
 * <p>Ranks can disagree without any of them reading another's data, as when two are the root of one broadcast. So each
 * signature carries a digest of the calls before it, and the next call finds the difference. The digest starts anew after
 * a call in which every rank hears from all others, and agrees with anything between a failure and such a call: one
 * mistake is then not reported again and again.
 */
final class CallLog {
    /** As many as fit in an active message. */
    private static final int LENGTH = 12;

    private static final long FRESH = 1L << CallSignature.DIGEST_SHIFT;

    /** The signature and the size of each call, round a ring. */
    private final long[] entries = new long[2 * LENGTH];

    private long digest = FRESH;

    /** The number of the latest call. */
    long last;

    /** The number of the latest call that is known to have failed. */
    long lastFailed;

    static CallLog read(ByteBuffer from) {
        CallLog log = new CallLog();
        log.last = from.getLong();
        for (int index = 0; index < log.entries.length; index++) {
            log.entries[index] = from.getLong();
        }
        return log;
    }

    void write(ByteBuffer to) {
        to.putLong(last);
        for (long word : entries) {
            to.putLong(word);
        }
    }

    /**
     * Enters the next call, and returns its signature with the digest of those before.
     *
     * @param oneGroup false on an intercommunicator, where some ranks know only the kind of a call
     */
    long add(long signature, long size, boolean oneGroup, boolean synchronizes) {
        long signed = signature | digest;
        int index = 2 * (int) (++last % LENGTH);
        entries[index] = signed;
        entries[index + 1] = size;
        if (synchronizes) {
            digest = FRESH;
        } else if (digest != 0) {
            long common = oneGroup
                    ? CallSignature.mix(CallSignature.mix(0, size), signature & CallSignature.EQUAL_FIELDS)
                    : signature & CallSignature.KIND;
            digest = (CallSignature.mix(digest >>> CallSignature.DIGEST_SHIFT, common) & CallSignature.DIGEST)
                    | 2 * FRESH;
        }
        return signed;
    }

    void noteFailure(long call) {
        lastFailed = Math.max(lastFailed, call);
        digest = 0;
    }

    /** Whether, when a call began, all earlier ones had been compared with the other ranks'. */
    boolean wasComparedBefore(long call) {
        return (signature(call) & CallSignature.DIGEST) == FRESH;
    }

    /** Whether a failure came shortly before the latest call, or after it. */
    boolean hasFailedLately() {
        return digest == 0 || (signature(last) & CallSignature.DIGEST) == 0;
    }

    boolean isClosed() {
        return (signature(last) & CallSignature.KIND) == CallSignature.CLOSED;
    }

    boolean holds(long call) {
        return call > 0 && call <= last && call > last - LENGTH;
    }

    long signature(long call) {
        return entries[2 * (int) (call % LENGTH)];
    }

    long size(long call) {
        return entries[2 * (int) (call % LENGTH) + 1];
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
}
