package io.rondo.transport;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The doorbells of this node's ranks, each opened on first use. */
public final class Doorbells implements AutoCloseable {
    public final Doorbell own;
    private final List<byte[]> addresses;
    private @Nullable Doorbell[] opened;
    /** Null until the directory is in use. */
    private @Nullable ProcessTable listed;

    /** Takes over this rank's doorbell. The addresses are by world rank. */
    public Doorbells(int rank, Doorbell own, List<byte[]> addresses) {
        this.own = own;
        this.addresses = addresses;
        this.opened = new Doorbell[addresses.size()];
        opened[rank] = own;
    }

    /**
     * Has the node's first rank list all its ranks' addresses in shared memory, so that they need not each ask the launcher
     * for them all. Every rank calls this, and takes part in an exchange before it opens a doorbell.
     */
    public void useDirectory(ProcessTable processes) {
        int first = processes.localRank(0);
        Doorbell directory = of(first);
        for (int index = 1; first == processes.rank && index < processes.localSize(); index++) {
            directory.directoryEntry(index).putBytes(0, addresses.get(processes.localRank(index)));
        }
        listed = processes;
    }

    /** The doorbell of a rank on this node. */
    public Doorbell of(int peer) {
        Doorbell doorbell = opened[peer];
        return doorbell != null ? doorbell : open(peer, addressOf(peer));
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

    private byte[] addressOf(int peer) {
        if (listed == null || !listed.isLocal(peer)) {
            return addresses.get(peer);
        }
        byte[] address = new byte[Doorbell.ADDRESS_BYTES];
        of(listed.localRank(0)).directoryEntry(listed.localIndex(peer)).getBytes(0, address);
        return address;
    }
}
