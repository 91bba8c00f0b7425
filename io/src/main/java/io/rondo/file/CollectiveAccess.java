package io.rondo.file;

import io.rondo.file.FileGroup.Kind;
import io.rondo.memory.SharedSegment;
import org.jspecify.annotations.Nullable;

/** The collective reads and writes of one file: chooses how the ranks do each, and keeps the memory that they share. */
final class CollectiveAccess {
    private final FileGroup group;
    private final boolean sharesMemory;

    /** False if the name means different files to different ranks, as on disks of their own. Then none may aggregate. */
    private final boolean oneFile;

    // Made for the first access that needs them, and again if the hints have changed or an access has failed.
    private @Nullable SharedSegment windows;
    private int windowBytes;
    private int aggregators;

    CollectiveAccess(FileGroup group, boolean sharesMemory, boolean oneFile) {
        this.group = group;
        this.sharesMemory = sharesMemory;
        this.oneFile = oneFile;
    }

    /** Returns how many bytes this rank has moved. In atomic mode each rank goes alone, under its lock. */
    long run(FileOperation operation, Share share, FileHints hints, boolean atomic) {
        Kind kind = share.writing() ? Kind.WRITE : Kind.READ;
        AccessSurvey survey =
                new AccessSurvey(group.agree(operation, kind, () -> AccessSurvey.rowOf(share)), group.size);
        boolean aggregate = oneFile
                && !atomic
                && survey.callsForAggregation(hints, group.nodes == 1, sharesMemory, share.writing());
        if (!aggregate) {
            return group.agreeAfter(operation, kind, () -> new IndependentAccess(operation, share).run(atomic));
        } else if (sharesMemory) {
            shareWindows(operation, hints);
        }
        try {
            return group.agreeAfter(operation, kind, () -> inTwoPhases(operation, share, hints, survey));
        } catch (RuntimeException e) {
            close(); // Marks that stayed in the windows would have the next access write stale bytes.
            throw e;
        }
    }

    void close() {
        if (windows != null) {
            windows.close();
            windows = null;
        }
    }

    private long inTwoPhases(FileOperation operation, Share share, FileHints hints, AccessSurvey survey) {
        long start = share.position();
        long bytes = share.writing()
                ? share.bytes()
                : share.view().positionAt(survey.fileBytes, start, start + share.bytes()) - start;
        TwoPhaseAccess access = windows != null
                ? new TwoPhaseInSharedMemory(operation, group, hints, share, bytes, windows.memory)
                : new TwoPhaseByMessages(operation, group, hints, share, bytes);
        access.run(survey);
        operation.count(share.writing(), sharesMemory ? "two_phase_shared" : "two_phase", bytes);
        return bytes;
    }

    private void shareWindows(FileOperation operation, FileHints hints) {
        if (windows == null || hints.windowBytes() != windowBytes || hints.aggregators() != aggregators) {
            close();
            windows = group.agreement(operation)
                    .share(0, TwoPhaseInSharedMemory.roomFor(hints), "the memory that cb_buffer_size asks for");
            windowBytes = hints.windowBytes();
            aggregators = hints.aggregators();
        }
    }
}
