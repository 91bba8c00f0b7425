import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;
import mpi.DeviceBuffer;
import mpi.Intracomm;
import mpi.LocalGpu;
import mpi.MPI;
import mpi.Request;
import mpi.StreamComm;

/**
 * Jacobi relaxation on GPUs. Each rank relaxes a band of rows with a kernel of its own, and sends the band's edges to its
 * neighbours. It does that in three ways, and checks each result against a serial one. Each way solves the problem again and
 * again for some seconds, since a JVM is several times slower at first.
 *
 * <pre>rondo run -np 4 examples/GpuJacobi.java [WIDTH [ROWS_PER_RANK [STEPS [SECONDS]]]]</pre>
 */
public final class GpuJacobi {
    private static final int THREADS = 128;

    /**
     * out[y][x] = (in[y][x-1] + in[y][x+1] + in[y-1][x] + in[y+1][x]) / 4, given in, out and the width.
     * It is in PTX so that no toolkit is needed.
     */
    private static final String KERNEL = """
            .version 8.0
            .target sm_60
            .address_size 64
            .visible .entry relax(.param .u64 arguments[3]) {
                .reg .pred outside;
                .reg .u32 x, y, w, group, size, thread;
                .reg .u64 at, row, from, to, other;
                .reg .f64 sum, value;
                ld.param.u64 from, [arguments];  ld.param.u64 to, [arguments+8];  ld.param.u32 w, [arguments+16];
                mov.u32 group, %ctaid.x;  mov.u32 size, %ntid.x;  mov.u32 thread, %tid.x;
                mad.lo.u32 x, group, size, thread;  add.u32 x, x, 2;
                setp.ge.u32 outside, x, w;  @outside ret;
                sub.u32 x, x, 1;  mov.u32 y, %ctaid.y;  add.u32 y, y, 1;
                mul.wide.u32 row, w, 8;  mad.lo.u32 x, y, w, x;  mul.wide.u32 at, x, 8;
                add.u64 from, from, at;  add.u64 to, to, at;
                ld.f64 sum, [from+-8];  ld.f64 value, [from+8];  add.rn.f64 sum, sum, value;
                sub.u64 other, from, row;  ld.f64 value, [other];  add.rn.f64 sum, sum, value;
                add.u64 other, from, row;  ld.f64 value, [other];  add.rn.f64 sum, sum, value;
                mul.rn.f64 sum, sum, 0.25;  st.f64 [to], sum;
                ret;
            }
            """;

    private enum Way {
        /** The exchange is on the stream, between the kernels, and the host never waits. */
        ENQUEUED("enqueued"),
        /** The host waits for each exchange, which waits for the kernel before it. */
        FROM_GPU_MEMORY("from GPU memory"),
        /** What a program must do with an MPI that knows nothing of GPUs. */
        STAGED_BY_HAND("staged by hand");

        final String label;

        Way(String label) {
            this.label = label;
        }
    }

    /** The rows of a band that its neighbours get, and the two that they give. */
    private record Edges(
            DeviceBuffer<double[]> haloAbove,
            DeviceBuffer<double[]> top,
            DeviceBuffer<double[]> bottom,
            DeviceBuffer<double[]> haloBelow) {}

    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int above = rank > 0 ? rank - 1 : MPI.PROC_NULL;
    private final int below = rank < world.getSize() - 1 ? rank + 1 : MPI.PROC_NULL;
    private final CUfunction relax = new CUfunction();
    private final CUstream stream = new CUstream();
    private final StreamComm enqueued;
    private final int width;
    private final int rows;
    private final int steps;

    private GpuJacobi(int width, int rows, int steps) {
        this.width = width;
        this.rows = rows;
        this.steps = steps;
        LocalGpu.select(world);
        JCudaDriver.setExceptionsEnabled(true);
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, KERNEL);
        cuModuleGetFunction(relax, module, "relax");
        cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
        enqueued = world.on(stream);
    }

    public static void main(String[] args) {
        MPI.Init(args);
        GpuJacobi jacobi = new GpuJacobi(argument(args, 0, 1024), argument(args, 1, 128), argument(args, 2, 1000));
        double[] start = jacobi.initialGrid();
        double[] expected = jacobi.band(jacobi.relaxSerially(start.clone()));
        for (Way way : Way.values()) {
            jacobi.measure(jacobi.band(start), expected, way, argument(args, 3, 3));
        }
        MPI.Finalize();
    }

    private void measure(double[] band, double[] expected, Way way, int seconds) {
        List<Double> times = new ArrayList<>();
        // Tied to the stream, so that each message waits for the kernel before it.
        try (DeviceBuffer<double[]> even =
                        DeviceBuffer.allocate(double[].class, band.length).on(stream);
                DeviceBuffer<double[]> odd =
                        DeviceBuffer.allocate(double[].class, band.length).on(stream)) {
            double end = MPI.wtime() + seconds;
            for (boolean[] again = {true}; again[0]; world.bcast(again, 1, MPI.BOOLEAN, 0)) {
                even.copyFrom(band);
                odd.copyFrom(band);
                times.add(solve(even, odd, way));
                if (!Arrays.equals((steps % 2 == 0 ? even : odd).toArray(), expected)) {
                    throw new IllegalStateException("rank " + rank + " differs from the serial result");
                }
                again[0] = MPI.wtime() < end;
            }
        }
        List<Double> warm = times.stream().skip(times.size() / 2).sorted().toList();
        if (rank == 0) {
            System.out.printf(
                    "%-16s %8.1f us per step (%.1f in the first solve), equal to the serial result%n",
                    way.label, warm.get(warm.size() / 2), times.get(0));
        }
    }

    /** Returns the microseconds that a step took. */
    private double solve(DeviceBuffer<double[]> even, DeviceBuffer<double[]> odd, Way way) {
        Pointer[] arguments = {kernelArguments(even, odd), kernelArguments(odd, even)};
        Edges[] written = {edgesOf(odd), edgesOf(even)};
        int groups = (width + THREADS - 1) / THREADS;
        world.barrier();
        double start = MPI.wtime();
        for (int step = 0; step < steps; step++) {
            cuLaunchKernel(relax, groups, rows, 1, THREADS, 1, 1, 0, stream, arguments[step % 2], null);
            Edges edges = written[step % 2];
            switch (way) {
                case ENQUEUED -> enqueueExchange(edges);
                case FROM_GPU_MEMORY -> exchange(edges.top, edges.bottom, edges.haloAbove, edges.haloBelow);
                case STAGED_BY_HAND -> exchangeByHand(edges);
            }
        }
        enqueued.synchronize();
        return (MPI.wtime() - start) * 1e6 / steps;
    }

    private void enqueueExchange(Edges edges) {
        enqueued.batch(() -> {
            enqueued.recv(edges.haloAbove, width, MPI.DOUBLE, above, 0);
            enqueued.recv(edges.haloBelow, width, MPI.DOUBLE, below, 0);
            enqueued.send(edges.top, width, MPI.DOUBLE, above, 0);
            enqueued.send(edges.bottom, width, MPI.DOUBLE, below, 0);
        });
    }

    private void exchange(Object top, Object bottom, Object haloAbove, Object haloBelow) {
        Request.waitAll(new Request[] {
            world.iRecv(haloAbove, width, MPI.DOUBLE, above, 0),
            world.iRecv(haloBelow, width, MPI.DOUBLE, below, 0),
            world.iSend(top, width, MPI.DOUBLE, above, 0),
            world.iSend(bottom, width, MPI.DOUBLE, below, 0)
        });
    }

    private void exchangeByHand(Edges edges) {
        double[] haloAbove = new double[width];
        double[] haloBelow = new double[width];
        exchange(edges.top.toArray(), edges.bottom.toArray(), haloAbove, haloBelow);
        if (above != MPI.PROC_NULL) {
            edges.haloAbove.copyFrom(haloAbove);
        }
        if (below != MPI.PROC_NULL) {
            edges.haloBelow.copyFrom(haloBelow);
        }
    }

    private Edges edgesOf(DeviceBuffer<double[]> grid) {
        return new Edges(row(grid, 0), row(grid, 1), row(grid, rows), row(grid, rows + 1));
    }

    private DeviceBuffer<double[]> row(DeviceBuffer<double[]> grid, int y) {
        return grid.slice((long) y * width, width);
    }

    /** They are one direct buffer, since each array or further argument slows each launch through JCuda down. */
    private Pointer kernelArguments(DeviceBuffer<double[]> in, DeviceBuffer<double[]> out) {
        return Pointer.to(Pointer.to(MPI.newLongBuffer(3).put(0, new long[] {in.address(), out.address(), width})));
    }

    /** All ranks' rows, inside a border that stays as it is. */
    private double[] initialGrid() {
        double[] grid = new double[(rows * world.getSize() + 2) * width];
        Arrays.setAll(grid, i -> i % 97);
        return grid;
    }

    /** This rank's rows, and one more on each side. */
    private double[] band(double[] grid) {
        return Arrays.copyOfRange(grid, rank * rows * width, ((rank + 1) * rows + 2) * width);
    }

    private double[] relaxSerially(double[] start) {
        double[] in = start;
        double[] out = start.clone();
        for (int step = 0; step < steps; step++) {
            for (int row = width; row < in.length - width; row += width) {
                for (int i = row + 1; i < row + width - 1; i++) {
                    out[i] = (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) * 0.25;
                }
            }
            double[] next = out;
            out = in;
            in = next;
        }
        return in;
    }

    private static int argument(String[] args, int index, int otherwise) {
        return index < args.length ? Integer.parseInt(args[index]) : otherwise;
    }
}
