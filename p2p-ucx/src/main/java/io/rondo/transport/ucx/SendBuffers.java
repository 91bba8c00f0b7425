package io.rondo.transport.ucx;

import io.rondo.memory.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The buffers that frames are sent from, known by number. They are allocated and registered a slab at a time, as needed.
 * A peer may always hold one, so that peers which do not receive cannot starve the others.
 */
final class SendBuffers implements AutoCloseable {
    static final int NONE = -1;

    /**
     * Holds 256 KiB of data with its headers. UCX deals a message out to the rails in pieces of up to 64 KiB, starting
     * with the same rail each time, so a smaller one leaves some of four rails idle.
     */
    static final int BUFFER_BYTES = (256 << 10) + 256;

    /** The most that one peer holds. */
    static final int PEER_SHARE = 8;

    /** With this many in use, a peer that holds one gets no second. */
    static final int POOL_LIMIT = 64;

    private static final int SLAB_BUFFERS = 8;

    private final UcxContext context;
    private final List<Slab> slabs = new ArrayList<>();
    private int[] heldByPeer;
    private int[] holders = new int[0];

    /** A stack, so that the buffer taken next is the one still in the cache. */
    private int[] idle = new int[0];

    private int idleCount;

    private record Slab(Memory memory, long registration) {}

    SendBuffers(UcxContext context, int ranks) {
        this.context = context;
        this.heldByPeer = new int[ranks];
    }

    void makeRoomFor(int peer) {
        heldByPeer = peer < heldByPeer.length ? heldByPeer : Arrays.copyOf(heldByPeer, 2 * peer);
    }

    /** Returns a buffer, or {@link #NONE} if the peer has its share. */
    int take(int peer) {
        int held = heldByPeer[peer];
        if (held > 0 && (held == PEER_SHARE || inUse() >= POOL_LIMIT)) {
            return NONE;
        }
        if (idleCount == 0) {
            addSlab();
        }
        int buffer = idle[--idleCount];
        holders[buffer] = peer;
        heldByPeer[peer]++;
        return buffer;
    }

    void give(int buffer) {
        heldByPeer[holders[buffer]]--;
        idle[idleCount++] = buffer;
    }

    int holder(int buffer) {
        return holders[buffer];
    }

    int inUse() {
        return holders.length - idleCount;
    }

    long address(int buffer) {
        return slabs.get(buffer / SLAB_BUFFERS).memory.address() + (long) (buffer % SLAB_BUFFERS) * BUFFER_BYTES;
    }

    long registration(int buffer) {
        return slabs.get(buffer / SLAB_BUFFERS).registration;
    }

    @Override
    public void close() {
        for (Slab slab : slabs) {
            Ucp.unregister(context.handle(), slab.registration);
            slab.memory.free();
        }
        slabs.clear();
    }

    private void addSlab() {
        Memory memory = Memory.allocate((long) SLAB_BUFFERS * BUFFER_BYTES);
        long registration = Ucp.register(context.handle(), memory.address(), memory.size(), true);
        slabs.add(new Slab(memory, Ucp.require(registration, "register send buffers (check ulimit -l)")));
        int total = slabs.size() * SLAB_BUFFERS;
        holders = Arrays.copyOf(holders, total);

        idle = new int[total];
        while (idleCount < SLAB_BUFFERS) {
            idle[idleCount] = total - 1 - idleCount;
            idleCount++;
        }
    }
}
