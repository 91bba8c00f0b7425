package io.rondo.file;

import io.rondo.datatype.Layout;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * One rank's read or write, without the help of others.
 *
 * <p>Each block of the view is written by a system call of its own: the gaps may belong to other writers. A read takes
 * blocks that lie close together with their gaps, in one call, and picks them out ("data sieving", as in ROMIO).
 */
final class IndependentAccess implements Layout.Visitor {
    /** A staged chunk should still be in the core's cache when it is copied again. */
    private static final int CHUNK_BYTES = 512 << 10;

    /** A copy on a GPU takes long to start. */
    private static final int DEVICE_CHUNK_BYTES = 4 << 20;

    /** Reading a gap of this size takes about as long as another system call. */
    private static final int SIEVED_GAP_BYTES = 4 << 10;

    private final FileOperation operation;
    private final Share share;
    private final PosixFile file;
    private final View view;
    private final boolean writing;
    private final Memory span = new Memory();
    private @Nullable Memory sieve;

    // The state of a walk: the packed bytes, how many have moved, and the blocks that touch and have not moved yet.
    private Memory packed = span;
    private long moved;
    private long pendingOffset;
    private long pendingBytes;
    private boolean atEndOfFile;

    IndependentAccess(FileOperation operation, Share share) {
        this.operation = operation;
        this.share = share;
        file = share.file();
        view = share.view();
        writing = share.writing();
    }

    /** Returns how many bytes have moved, which is all of them unless a read meets the end of the file. */
    long run(boolean atomic) {
        long start = share.position();
        long end = start + share.bytes();
        long bytes = start == end
                ? 0
                : atomic
                        ? file.whileLocked(view.lowestOffset(start), view.endOffset(end), writing, this::transferAll)
                        : transferAll();
        operation.count(writing, "independent", bytes);
        return bytes;
    }

    private long transferAll() {
        FileBuffer data = share.data();
        long position = share.position();
        if (data.isDirect()) {
            return transfer(position, data.slice(0, data.bytes));
        }
        Memory stage = operation.scratch(Math.min(data.bytes, data.onDevice() ? DEVICE_CHUNK_BYTES : CHUNK_BYTES));
        long done = 0;
        while (done < data.bytes && !atEndOfFile) {
            Memory chunk = stage.slice(0, Math.min(stage.size(), data.bytes - done));
            if (writing) {
                data.load(operation, done, chunk);
            }
            long length = transfer(position + done, chunk);
            if (!writing && length > 0) {
                data.store(operation, done, chunk.slice(0, length));
            }
            done += length;
        }
        return done;
    }

    private long transfer(long position, Memory bytes) {
        if (view.isContiguous()) {
            return transferBlocks(position, bytes);
        }
        // In steps, so that a read does not walk on for long past the end of the file.
        long done = 0;
        while (done < bytes.size() && !atEndOfFile) {
            Memory step = bytes.slice(done, Math.min(CHUNK_BYTES, bytes.size() - done));
            done += writing || !view.ascending
                    ? transferBlocks(position + done, step)
                    : readWindow(position + done, step);
        }
        return done;
    }

    /** Reads as much of what is wanted as lies in one window of the file. */
    private long readWindow(long position, Memory into) {
        long first = view.offsetOf(position);
        long length = view.positionAt(first + CHUNK_BYTES, position, position + into.size()) - position;
        Pieces pieces = new Pieces(view, position, length, first);
        long gaps = pieces.high - length;
        if (gaps == 0 || gaps + length / 2 > (long) SIEVED_GAP_BYTES * pieces.blocks) {
            return transferBlocks(position, into.slice(0, length));
        }
        if (sieve == null) {
            sieve = operation.scratch(CHUNK_BYTES);
        }
        long found = file.read(first, sieve.slice(0, pieces.high));
        if (found < pieces.high) {
            atEndOfFile = true;
            pieces = new Pieces(
                    view, position, view.positionAt(first + found, position, position + length) - position, first);
        }
        pieces.gather(sieve, into);
        return pieces.bytes;
    }

    private long transferBlocks(long position, Memory bytes) {
        packed = bytes;
        moved = 0;
        view.walk(position, bytes.size(), this);
        flush();
        return moved;
    }

    @Override
    public void visit(long offset, long blockBytes, long stride, long blocks) {
        for (long block = 0, at = offset; block < blocks && !atEndOfFile; block++, at += stride) {
            if (at != pendingOffset + pendingBytes) {
                flush();
                pendingOffset = at;
            }
            pendingBytes += blockBytes;
        }
    }

    private void flush() {
        if (pendingBytes > 0 && !atEndOfFile) {
            span.wrap(packed, moved, pendingBytes);
            long length = pendingBytes;
            if (writing) {
                file.write(pendingOffset, span);
            } else {
                length = file.read(pendingOffset, span);
            }
            moved += length;
            atEndOfFile = length < pendingBytes;
        }
        pendingBytes = 0;
    }
}
