package io.rondo.cuda;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;

/**
 * The words through which a GPU says how far it has come. They lie in shared memory, so every rank of the node can
 * follow that GPU with plain reads, whatever the rank that drives it is doing.
 *
 * <p>A <em>ticket</em> numbers a launch of the library's {@link CopyStream}. A <em>gate</em> marks a point in one of the
 * application's streams; gate 0 is always open.
 */
public final class GpuFlags implements AutoCloseable {
    static final int GATES = 1024;
    static final long TICKET_OFFSET = 0;
    private static final long GATES_OFFSET = 4096;
    private static final long BYTES = GATES_OFFSET + GATES * Long.BYTES;

    private final SharedSegment segment;
    private final Memory words;

    private GpuFlags(SharedSegment segment) {
        this.segment = segment;
        this.words = segment.memory();
    }

    static GpuFlags create() {
        return new GpuFlags(SharedSegment.create(BYTES));
    }

    /** Opens another rank's signals. */
    public static GpuFlags open(FileHandle handle) {
        return new GpuFlags(SharedSegment.open(handle, BYTES));
    }

    public FileHandle handle() {
        return segment.handle();
    }

    /** The ticket of the latest launch that has ended; all earlier ones have too. */
    public long finishedTicket() {
        return words.getLongAcquire(TICKET_OFFSET);
    }

    /** Gates take turns at the words, and one gets its word only after its predecessor there has opened. */
    public boolean isOpen(long gate) {
        return gate == 0 || words.getLongAcquire(gateOffset(gate)) >= gate;
    }

    @Override
    public void close() {
        segment.close();
    }

    Memory memory() {
        return words;
    }

    static long gateOffset(long gate) {
        return GATES_OFFSET + gate % GATES * Long.BYTES;
    }
}
