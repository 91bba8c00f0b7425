package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.JobContext;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The path to other ranks of the node, or the one to this rank itself. */
final class IpcPath implements ZeroCopyPath {
    private final CudaIpc ipc;
    private final JobContext job;
    private final int rank;
    private final boolean toSelf;
    private final ArrayDeque<Exposed> spare = new ArrayDeque<>();

    IpcPath(CudaIpc ipc, JobContext job, boolean toSelf) {
        this.ipc = ipc;
        this.job = job;
        this.rank = job.processes().rank();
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
    public @Nullable Registration expose(Memory local, boolean writable) {
        if (!(local.owner() instanceof DeviceRegion region) || !(toSelf || isMappable(region))) {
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
        if (!(local.owner() instanceof DeviceRegion region) || local.kind() == MemoryKind.NATIVE) {
            return false;
        }
        IpcCopy transfer = ipc.engineOf(region.gpu(), local.onDevice()).newTransfer();
        transfer.between(local, key, offset, outward, done);
        return ipc.start(transfer);
    }

    private boolean isMappable(DeviceRegion region) {
        if (region.handle() == null && region.allocation().exportable()) {
            job.notices()
                    .sayOnce(
                            "cuda_ipc.export",
                            "CUDA refuses to share an allocation with other processes; its messages may go through"
                                    + " host memory, which is slower");
        }
        return region.handle() != null;
    }

    private final class Exposed implements Registration {
        final IpcKey key = new IpcKey();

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
