package io.rondo.cuda;

import io.rondo.datatype.Payload;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.ArrayDeque;

/**
 * Pinned memory from which the GPU unpacks behind the writer. Bytes are handed to the GPU as soon as they are written,
 * so no {@link Upload} holds any room, and waiting for room is waiting for the GPU alone.
 */
final class UploadRing {
    static final int SECTION_BYTES = 512 << 10;
    static final int SECTIONS = 8;

    /** The widest load of the copy kernel. */
    private static final int ALIGNMENT = 16;

    private final GpuContext gpu;
    private final CopyStream copyStream;
    private final Memory ring;

    /** By section, the ticket of the last copy out of it. */
    private final long[] tickets = new long[SECTIONS];

    private final ArrayDeque<Upload> finishing = new ArrayDeque<>();
    private final ArrayDeque<Upload> spare = new ArrayDeque<>();
    private int section;
    private long filled;

    UploadRing(GpuContext gpu) {
        this.gpu = gpu;
        this.copyStream = gpu.copyStream();
        this.ring = gpu.allocate(MemoryKind.PINNED, (long) SECTIONS * SECTION_BYTES);
    }

    Upload newUpload() {
        return spare.isEmpty() ? new Upload(this) : spare.removeLast();
    }

    /** Queues bytes for a position in the packed form of a payload. */
    void write(Memory from, long fromOffset, long bytes, Payload target, long position) {
        for (long done = 0; done < bytes; ) {
            // The same offset within a word as in an aligned target lets the kernel use whole words.
            filled += (position + done - filled) & (ALIGNMENT - 1);
            if (filled >= SECTION_BYTES) {
                nextSection();
                continue;
            }
            long piece = Math.min(bytes - done, SECTION_BYTES - filled);
            long at = (long) section * SECTION_BYTES + filled;
            HostCopy.copy(from, fromOffset + done, ring, at, piece);
            target.unpack(position + done, ring, at, piece, copyStream);
            tickets[section] = copyStream.ticket();
            filled += piece;
            done += piece;
        }
    }

    /** Completes an upload once all that was written so far has arrived. */
    void finish(Upload upload) {
        upload.ticket = copyStream.ticket();
        finishing.addLast(upload);
    }

    boolean poll() {
        boolean any = false;
        while (!finishing.isEmpty() && copyStream.isDone(finishing.getFirst().ticket)) {
            Upload upload = finishing.removeFirst();
            spare.addLast(upload);
            upload.complete();
            any = true;
        }
        return any;
    }

    boolean isBusy() {
        return !finishing.isEmpty();
    }

    void close() {
        gpu.free(ring);
    }

    private void nextSection() {
        copyStream.flush();
        section = (section + 1) % SECTIONS;
        filled = 0;
        if (!copyStream.isDone(tickets[section])) {
            copyStream.drain();
        }
    }
}
