package mpi;

import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuPlacement;
import io.rondo.diagnostics.RondoException;
import io.rondo.runtime.JCudaNatives;
import io.rondo.transport.ProcessTable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each rank a GPU of its machine, in place of the usual wrapper script. Rondo's addition to the bindings. */
public final class LocalGpu {
    private static @Nullable Driver driver;
    private static volatile int selected;

    private LocalGpu() {}

    /** How many GPUs this process can use: 0 without NVIDIA's driver. It can be called before {@code Init}. */
    public static int count() {
        try {
            return driver().devices().size();
        } catch (RondoException e) {
            return 0;
        }
    }

    /**
     * Deals out each machine's GPUs evenly among the communicator's ranks there, in containers or not, giving a rank one
     * next to its processors where it can. Every rank of the communicator must call this.
     *
     * <p>The GPU's primary context, which the CUDA runtime uses too, becomes current on the calling thread, and
     * {@link DeviceBuffer} allocates on this GPU for threads that have no context.
     *
     * @return the GPU's ordinal in this process
     */
    public static int select(Intracomm comm) throws MPIException {
        ProcessTable processes = Internal.rank().processes();
        int here = processes.machineOf(processes.rank);
        Comm machine = comm.split(comm.communicator().local().firstRank(peer -> processes.machineOf(peer) == here), 0);
        int rank = machine.getRank();
        // A rank without a GPU fails only afterwards, so that it leaves nobody waiting.
        long[] own = GpuPlacement.wish(count() == 0 ? List.of() : driver().devices());
        long[] wishes = new long[own.length * machine.getSize()];
        machine.allGather(own, own.length, MPI.LONG, wishes, own.length, MPI.LONG);
        machine.free();
        return call("LocalGpu.select", cuda -> {
            selected = GpuPlacement.choose(wishes, rank, cuda.devices());
            cuda.pushContext(cuda.primaryContext(selected));
            return selected;
        });
    }

    /** Where the calling thread allocates. */
    static long context(Driver cuda) {
        long current = cuda.currentContext();
        return current != 0 ? current : cuda.primaryContext(selected);
    }

    /** Runs a call that needs CUDA but no running library, so that no error handler applies. */
    static <T> T call(String call, Function<Driver, T> body) {
        try {
            return body.apply(driver());
        } catch (RondoException e) {
            throw MPI.ERRORS_RETURN.handle(call, e);
        }
    }

    static void run(String call, Consumer<Driver> body) {
        call(call, cuda -> {
            body.accept(cuda);
            return true;
        });
    }

    static synchronized Driver driver() {
        if (driver == null) {
            JCudaNatives.prepare(); // A program may choose its GPU, and then use JCuda, before Init.
            driver = Driver.load();
        }
        return driver;
    }
}
