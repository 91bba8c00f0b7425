package io.rondo.transport;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The doorbells of this node's ranks, each opened on first use. */
public final class Doorbells implements AutoCloseable {
    public final Doorbell own;
    private final List<byte[]> addresses;
    private @Nullable Doorbell[] opened;

    /** Takes over this rank's doorbell. The addresses are by world rank. */
    public Doorbells(int rank, Doorbell own, List<byte[]> addresses) {
        this.own = own;
        this.addresses = addresses;
        this.opened = new Doorbell[addresses.size()];
        opened[rank] = own;
    }

    /** The doorbell of a rank on this node. */
    public Doorbell of(int peer) {
        Doorbell doorbell = opened[peer];
        return doorbell != null ? doorbell : open(peer, addresses.get(peer));
    }

    /** Has {@link #of} answer for a process of another job too, until it is closed. */
    public Doorbell open(int peer, byte[] address) {
        opened = peer < opened.length ? opened : Arrays.copyOf(opened, 2 * peer);
        Doorbell doorbell = opened[peer];
        if (doorbell == null) {
            doorbell = Doorbell.open(address);
            opened[peer] = doorbell;
        }
        return doorbell;
    }

    public void close(int peer) {
        if (peer < opened.length && opened[peer] != null) {
            opened[peer].close();
            opened[peer] = null;
        }
    }

    @Override
    public void close() {
        for (Doorbell doorbell : opened) {
            if (doorbell != null) {
                doorbell.close();
            }
        }
    }
}
