package io.rondo.file;

import java.util.Arrays;

/**
 * A collective read or write that turns small interleaved blocks into large requests (two-phase I/O: del Rosario, Bordawekar
 * and Choudhary; Thakur and Choudhary). All views must ascend.
 *
 * <p>The file is cut into aligned windows, which are dealt out in turn to some ranks, the <em>aggregators</em>. In a round
 * each aggregator reads or writes one {@link FileWindow}, and every rank takes out or puts in its {@link Pieces} of them. The
 * next round begins at the lowest offset that any rank has left, so a sparse access has no empty rounds. Subclasses differ
 * in how a rank's bytes reach the windows.
 */
abstract class TwoPhaseAccess {
    /** The next offset of a rank that has nothing left. */
    static final long FINISHED = Long.MAX_VALUE;

    final FileOperation operation;
    final FileGroup group;
    final PosixFile file;
    final FileBuffer data;
    final boolean writing;
    final int windowBytes;
    final int aggregators;

    // The round. By aggregator's rank: our pieces of its window, and where in our buffer they begin.
    final Pieces[] own;
    final long[] ownFrom;

    /** Where our own window begins in the file; negative unless this rank is an aggregator. */
    long windowOffset = -1;

    private final View view;
    private final long start;
    private final long end;
    private long position;

    /** Moves the first so many bytes of a share. */
    TwoPhaseAccess(FileOperation operation, FileGroup group, FileHints hints, Share share, long bytes) {
        this.operation = operation;
        this.group = group;
        file = share.file();
        view = share.view();
        data = share.data();
        writing = share.writing();
        start = share.position();
        end = start + bytes;
        position = start;
        windowBytes = hints.windowBytes();
        aggregators = hints.aggregators();
        own = new Pieces[group.size];
        Arrays.fill(own, Pieces.NONE);
        ownFrom = new long[group.size];
    }

    /** It may throw a failure that only this rank knows, but only if the next step of the others is an agreement. */
    abstract void run(AccessSurvey survey);

    /** Finds our pieces of the round that begins with the window of an offset, and returns our first offset after them. */
    final long plan(long offset) {
        long first = offset / windowBytes;
        for (long number = first; number < first + aggregators; number++) {
            int rank = group.aggregatorRanks[(int) (number % aggregators)];
            long from = number * windowBytes;
            if (rank == group.rank) {
                windowOffset = from;
            }
            long after = view.positionAt(from + windowBytes, position, end);
            own[rank] = new Pieces(view, position, after - position, from);
            ownFrom[rank] = position - start;
            position = after;
        }
        return position < end ? view.offsetOf(position) : FINISHED;
    }
}
