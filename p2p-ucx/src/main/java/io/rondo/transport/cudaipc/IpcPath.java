package io.rondo.transport.cudaipc;

import io.rondo.cuda.Region;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Completion;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Exposure;
import io.rondo.transport.Site;
import io.rondo.transport.TransportKind;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The path to other ranks of the node, or the one to this rank itself. */
final class IpcPath implements DirectPath {
    private final CudaIpc ipc;
    private final Site site;
    private final int rank;
    private final boolean toSelf;
    private final ArrayDeque<Exposed> spare = new ArrayDeque<>();

    IpcPath(CudaIpc ipc, Site site, boolean toSelf) {
        this.ipc = ipc;
        this.site = site;
        this.rank = site.roster().rank();
        this.toSelf = toSelf;
    }

    @Override
    public TransportKind kind() {
        return TransportKind.CUDA_IPC;
    }

    @Override
    public boolean copiesParts() {
        return true;
    }

    @Override
    public @Nullable Exposure expose(Memory local, boolean writable) {
        if (!(local.owner() instanceof Region region) || !(toSelf || isMappable(region))) {
            return null;
        }
        ipc.engineOf(region.gpu(), local.onDevice());
        Exposed exposed = spare.isEmpty() ? new Exposed() : spare.removeLast();
        exposed.key.describe(rank, local);
        return exposed;
    }

    @Override
    public boolean get(byte[] key, long offset, Memory into, Completion done) {
        return start(key, offset, into, done, false);
    }

    @Override
    public boolean put(byte[] key, long offset, Memory from, Completion done) {
        return start(key, offset, from, done, true);
    }

    private boolean start(byte[] key, long offset, Memory local, Completion done, boolean outward) {
        if (!(local.owner() instanceof Region region) || local.kind() == MemoryKind.NATIVE) {
            return false;
        }
        Transfer transfer = ipc.engineOf(region.gpu(), local.onDevice()).newTransfer();
        transfer.between(local, key, offset, outward, done);
        return ipc.start(transfer);
    }

    private boolean isMappable(Region region) {
        if (region.handle() == null && region.allocation().exportable()) {
            site.notices()
                    .sayOnce(
                            "cuda_ipc.export",
                            "CUDA refuses to share an allocation with other processes; its messages may go through"
                                    + " host memory, which is slower");
        }
        return region.handle() != null;
    }

    private final class Exposed implements Exposure {
        final Key key = new Key();

        @Override
        public byte[] key() {
            return key.bytes();
        }

        @Override
        public void close(boolean used, Completion done) {
            spare.addLast(this);
            done.complete();
        }
    }
}
