package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.RankAccess;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import io.rondo.runtime.Rank;
import java.util.Optional;
import mpi.DeviceBuffer;
import mpi.LocalGpu;
import mpi.MPI;

/**
 * Whether the ranks of this job can use NCCL, found as a collective would find it.
 *
 * @param description the version, or why they cannot
 */
public record NcclInfo(boolean usable, String description) {
    /** For ranks that have not chosen their GPUs; they take those of {@link LocalGpu#select}. Collective. */
    static NcclInfo selectingGpus(ControlComm control) {
        if (control.max(LocalGpu.count() == 0 ? 1 : 0) > 0) {
            return new NcclInfo(false, "not used, since not every rank has a GPU");
        }
        LocalGpu.select(MPI.COMM_WORLD);
        return onChosenGpus();
    }

    /** For ranks that all have a GPU. Collective. From now on, what the collectives explain takes NCCL into account. */
    public static NcclInfo onChosenGpus() {
        try (DeviceBuffer<byte[]> buffer = DeviceBuffer.allocate(byte[].class, 1)) {
            return RankAccess.inside(rank -> {
                Memory span = new Memory();
                rank.p2p.devices.tryWrap(new CudaPointer(buffer.address(), 0, 1, PointerCache.NO_STREAM), span);
                return Optional.ofNullable(
                                rank.collectives.tryNccl(DeviceRegion.of(span).gpu()))
                        .map(obstacle -> new NcclInfo(false, "not used, since " + obstacle))
                        .orElseGet(() -> new NcclInfo(true, rank.collectives.ncclVersion() + ", " + useIn(rank)));
            });
        }
    }

    @Override
    public String toString() {
        return "NCCL: " + description;
    }

    private static String useIn(Rank rank) {
        return rank.processes().nodeCount > 1
                ? "the default for collectives on device buffers between nodes"
                : "on one node used only where a rule asks for it";
    }
}
