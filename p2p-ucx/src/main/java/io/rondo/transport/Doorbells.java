package io.rondo.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The doorbells of this node's ranks, each opened on first use. */
public final class Doorbells implements AutoCloseable {
    public final Doorbell own;
    private final List<byte[]> addresses;
    private final @Nullable Doorbell[] opened;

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
        if (doorbell == null) {
            doorbell = Doorbell.open(addresses.get(peer));
            opened[peer] = doorbell;
        }
        return doorbell;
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
