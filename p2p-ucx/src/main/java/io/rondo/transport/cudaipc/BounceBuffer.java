package io.rondo.transport.cudaipc;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;

/**
 * Shared memory through which one rank's pageable buffers reach the GPU memory of another. Its owner, the client, fills
 * and empties the slots; the other rank, the server, has its GPU do the rest. Pieces are numbered from 0, and take turns
 * at the slots.
 *
 * <pre>
 * how many pieces were posted, and for whom | how many were launched | an order for each slot | the slots
 * </pre>
 */
final class BounceBuffer implements AutoCloseable {
    static final int SLOTS = 64;
    private static final int SLOT_BYTES = 64 << 10;

    private static final int LINE = 64;
    private static final int SERVER_BITS = 16;

    private static final int POSTED = 0;
    private static final int LAUNCHED = 2 * LINE;
    private static final int ORDERS = 4 * LINE;
    private static final int DATA = 8192;
    private static final long BYTES = DATA + (long) SLOTS * SLOT_BYTES;

    // Within an order.
    private static final int CONTEXT = 0;
    private static final int ADDRESS = 8;
    private static final int SIZE = 16;
    private static final int TO_DEVICE = 24;
    private static final int TICKET = 32;

    private final SharedSegment segment;
    private final Memory memory;

    private BounceBuffer(SharedSegment segment) {
        this.segment = segment;
        this.memory = segment.memory();
    }

    static BounceBuffer create() {
        return new BounceBuffer(SharedSegment.create(BYTES));
    }

    static BounceBuffer open(FileHandle handle) {
        return new BounceBuffer(SharedSegment.open(handle, BYTES));
    }

    /** The most that a piece at a device address may hold. */
    static int roomAt(long address) {
        return SLOT_BYTES - (int) (address % LINE);
    }

    /** Where a piece's bytes lie. They are aligned as those on the device are, so that the kernel moves whole words. */
    static long dataOf(long piece, long address) {
        return DATA + piece % SLOTS * SLOT_BYTES + address % LINE;
    }

    FileHandle handle() {
        return segment.handle();
    }

    Memory memory() {
        return memory;
    }

    /** Describes a piece in the server's own terms. */
    void order(long piece, long context, long address, int bytes, boolean toDevice) {
        long at = orderOf(piece);
        memory.putLong(at + CONTEXT, context);
        memory.putLong(at + ADDRESS, address);
        memory.putLong(at + SIZE, bytes);
        memory.putLong(at + TO_DEVICE, toDevice ? 1 : 0);
    }

    /** The server, known by its index on the node, may change only while no piece is under way. */
    void post(long pieces, int server) {
        memory.putLongRelease(POSTED, pieces << SERVER_BITS | server);
    }

    /** How many pieces were posted; 0 if the latest are for another server. */
    long postedFor(int server) {
        long word = memory.getLongAcquire(POSTED);
        return (word & ((1 << SERVER_BITS) - 1)) == server ? word >>> SERVER_BITS : 0;
    }

    long context(long piece) {
        return memory.getLong(orderOf(piece) + CONTEXT);
    }

    long address(long piece) {
        return memory.getLong(orderOf(piece) + ADDRESS);
    }

    long bytes(long piece) {
        return memory.getLong(orderOf(piece) + SIZE);
    }

    boolean goesToDevice(long piece) {
        return memory.getLong(orderOf(piece) + TO_DEVICE) != 0;
    }

    long ticket(long piece) {
        return memory.getLong(orderOf(piece) + TICKET);
    }

    void setTicket(long piece, long ticket) {
        memory.putLong(orderOf(piece) + TICKET, ticket);
    }

    /** How many pieces have their tickets. */
    long launched() {
        return memory.getLongAcquire(LAUNCHED);
    }

    void setLaunched(long pieces) {
        memory.putLongRelease(LAUNCHED, pieces);
    }

    @Override
    public void close() {
        segment.close();
    }

    private static long orderOf(long piece) {
        return ORDERS + piece % SLOTS * LINE;
    }
}
