package io.rondo.file;

import io.rondo.file.FileGroup.Kind;
import io.rondo.memory.Memory;
import java.util.function.LongSupplier;

/**
 * Two-phase access among ranks of one node. The windows lie in shared memory, and each rank copies its own pieces into or out
 * of them: one copy and no message. There are two sets of windows, so that some ranks can be a round ahead, and a round needs
 * only the one agreement on where the next begins.
 */
final class TwoPhaseInSharedMemory extends TwoPhaseAccess {
    /** By set and by the aggregator's rank. */
    private final FileWindow[][] windows;

    /** For a buffer that cannot be copied as it lies. */
    private final Memory stage = new Memory();

    /** Uses shared memory of {@link #roomFor} the hints, which must be zeros at first and is fit for another access if this succeeds. */
    TwoPhaseInSharedMemory(
            FileOperation operation, FileGroup group, FileHints hints, Share share, long bytes, Memory shared) {
        super(operation, group, hints, share, bytes);
        windows = new FileWindow[2][group.size];
        long room = FileWindow.roomFor(windowBytes);
        for (int index = 0; index < 2 * aggregators; index++) {
            windows[index % 2][group.aggregatorRanks[index / 2]] =
                    new FileWindow(shared.slice(index * room, room), windowBytes);
        }
    }

    static long roomFor(FileHints hints) {
        return 2L * hints.aggregators() * FileWindow.roomFor(hints.windowBytes());
    }

    @Override
    void run(AccessSurvey survey) {
        if (writing) {
            write(survey.lowestOffset);
        } else {
            read(survey.lowestOffset, Math.min(survey.endOffset, survey.fileBytes));
        }
    }

    private void write(long lowestOffset) {
        int set = 0;
        for (long next = lowestOffset; next != FINISHED; set ^= 1) {
            long offset = next;
            int current = set;
            next = lowest(() -> {
                writeOwn(current ^ 1);
                long after = plan(offset);
                copyPieces(current);
                return after;
            });
        }
        writeOwn(set ^ 1);
    }

    /** An aggregator does not know the others' pieces, so it reads all of its window that the access spans. */
    private void read(long lowestOffset, long endOffset) {
        int set = 0;
        for (long next = lowestOffset; next != FINISHED; set ^= 1) {
            long offset = next;
            int current = set;
            next = lowest(() -> {
                copyPieces(current ^ 1);
                long after = plan(offset);
                if (windowOffset >= 0) {
                    windows[current][group.rank].readFrom(file, windowOffset, offset, endOffset);
                }
                return after;
            });
        }
        copyPieces(set ^ 1);
    }

    /** Ends a round on all ranks, and returns the lowest of their next offsets. */
    private long lowest(LongSupplier round) {
        return group.agree(operation, writing ? Kind.WRITE : Kind.READ, () -> new long[] {round.getAsLong()})
                .min(0);
    }

    private void writeOwn(int set) {
        if (windowOffset >= 0) {
            windows[set][group.rank].writeTo(file, windowOffset);
        }
    }

    /** Each rank begins with another window, so that they seldom write to the same cache line at once. */
    private void copyPieces(int set) {
        for (int step = 0; step < group.size; step++) {
            int rank = (group.rank + step) % group.size;
            Pieces pieces = own[rank];
            if (pieces.bytes > 0 && writing) {
                Memory packed = packedFor(rank);
                if (!data.isPlain()) {
                    data.load(operation, ownFrom[rank], packed);
                }
                pieces.scatter(packed, windows[set][rank]);
            } else if (pieces.bytes > 0) {
                Memory packed = packedFor(rank);
                pieces.gather(windows[set][rank].bytes, packed);
                if (!data.isPlain()) {
                    data.store(operation, ownFrom[rank], packed);
                }
            }
        }
    }

    private Memory packedFor(int rank) {
        if (data.isPlain()) {
            return data.slice(ownFrom[rank], own[rank].bytes);
        } else if (stage.size() == 0) {
            stage.wrap(operation.scratch(Math.min(windowBytes, data.bytes)));
        }
        return stage.slice(0, own[rank].bytes);
    }
}
