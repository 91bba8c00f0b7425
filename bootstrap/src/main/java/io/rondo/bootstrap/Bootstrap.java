package io.rondo.bootstrap;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's line to whatever launched it: who it is, a slow way to reach the others, and a way to end the job. */
public interface Bootstrap extends AutoCloseable {
    /** The trouble of a rank whose launcher no longer answers. */
    String LAUNCHER_LOST = "the launcher has gone";

    /** The protocol spoken to the launcher, for people to read. */
    String name();

    int rank();

    int size();

    /** Which of the launcher's command lines started this rank, or -1 if it does not say. */
    int applicationNumber();

    /** Gives every rank each rank's bytes, in rank order. All ranks call it, equally often. */
    List<byte[]> exchange(byte[] own);

    /** Waits for all ranks, calling {@code progress} meanwhile, since one of them may still need a reply from us. */
    void barrier(Runnable progress);

    /**
     * Why the job cannot go on although the launcher has not ended it, or null if nothing is amiss. One other thread
     * may ask, a few times a second, until {@link #close}.
     */
    default @Nullable String trouble() {
        return null;
    }

    /** Asks the launcher to end the whole job with this status. It may return; the caller then halts. */
    void abort(int status, String reason);

    /** Tells the launcher that this rank ended in good order. */
    @Override
    void close();
}
