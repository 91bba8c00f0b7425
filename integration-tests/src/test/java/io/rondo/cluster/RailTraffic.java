package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;

/** Two ranks make large calls, check the results, and print after each what their host's two rails have sent. */
public final class RailTraffic {
    static final List<String> CALLS = List.of("alltoall", "allreduce", "sendrecv");
    static final int INTS = 2 << 20;

    private RailTraffic() {}

    public static void main(String[] args) throws IOException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int[] values = IntStream.range(0, INTS).map(i -> value(rank, i)).toArray();
        for (String call : CALLS) {
            for (boolean direct : new boolean[] {true, false}) {
                int[] result = new int[INTS];
                Object from = direct ? MPI.newIntBuffer(INTS).put(0, values) : values;
                Object into = direct ? MPI.newIntBuffer(INTS) : result;
                long first = sent(1);
                long second = sent(2);
                IntUnaryOperator expected = make(call, world, from, into);
                world.barrier();
                System.out.println(
                        call + "/" + (direct ? "direct " : "array ") + (sent(1) - first) + " " + (sent(2) - second));
                if (into instanceof IntBuffer buffer) {
                    buffer.get(0, result);
                }
                assertThat(Arrays.mismatch(
                                result, IntStream.range(0, INTS).map(expected).toArray()))
                        .as(call)
                        .isEqualTo(-1);
                world.barrier();
            }
        }
        MPI.Finalize();
    }

    /** Makes a call, and returns what it should have left at each index. */
    private static IntUnaryOperator make(String call, Intracomm world, Object from, Object into) {
        int rank = world.getRank();
        int half = INTS / 2;
        switch (call) {
            case "alltoall" -> {
                world.allToAll(from, half, MPI.INT, into, half, MPI.INT);
                return i -> value(i / half, rank * half + i % half);
            }
            case "allreduce" -> {
                world.allReduce(from, into, INTS, MPI.INT, MPI.SUM);
                return i -> value(0, i) + value(1, i);
            }
            default -> {
                world.sendRecv(from, INTS, MPI.INT, 1 - rank, 0, into, INTS, MPI.INT, 1 - rank, 0);
                return i -> value(1 - rank, i);
            }
        }
    }

    private static int value(int rank, int index) {
        return 7 * index + rank;
    }

    private static long sent(int rail) throws IOException {
        return Long.parseLong(Files.readString(Path.of("/sys/class/net/rail" + rail + "/statistics/tx_bytes"))
                .strip());
    }
}
