package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/**
 * Every rank sends every other a series of arrays and direct buffers of mixed sizes, and receives with wildcards only.
 * It finalizes straight after its last message. Each rank prints its host and how many ranks share it.
 */
public final class MixedTraffic {
    private static final int SERIES = 24;
    private static final int LARGEST = 1 << 20;

    private MixedTraffic() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        Intracomm node = world.splitType(Intracomm.TYPE_SHARED, 0, MPI.INFO_NULL);
        System.out.println(MPI.getProcessorName() + " has " + node.getSize());
        node.free();
        exchange(world);
        MPI.Finalize();
    }

    static void exchange(Intracomm world) {
        List<Request> sends = new ArrayList<>();
        for (int number = 0; number < SERIES; number++) {
            for (int peer = 0; peer < world.getSize(); peer++) {
                if (peer != world.getRank()) {
                    sends.add(send(world, peer, number));
                }
            }
        }
        receive(world, sends.size());
        Request.waitAll(sends.toArray(Request[]::new));
    }

    private static Request send(Intracomm world, int peer, int number) {
        byte[] bytes = contents(world.getRank(), peer, number);
        return number % 2 == 0
                ? world.iSend(bytes, bytes.length, MPI.BYTE, peer, number)
                : world.iSend(MPI.newByteBuffer(bytes.length).put(0, bytes), bytes.length, MPI.BYTE, peer, number);
    }

    private static void receive(Intracomm world, int messages) {
        byte[] array = new byte[LARGEST];
        ByteBuffer direct = ByteBuffer.allocateDirect(LARGEST);
        int[] next = new int[world.getSize()];
        for (int i = 0; i < messages; i++) {
            boolean intoArray = i % 3 == 0;
            Status status = world.recv(intoArray ? array : direct, LARGEST, MPI.BYTE, MPI.ANY_SOURCE, MPI.ANY_TAG);
            int count = status.getCount(MPI.BYTE);
            if (!intoArray) {
                direct.get(0, array, 0, count);
            }
            int sender = status.getSource();
            assertThat(status.getTag()).as("order from rank %d", sender).isEqualTo(next[sender]++);
            assertThat(Arrays.mismatch(Arrays.copyOf(array, count), contents(sender, world.getRank(), status.getTag())))
                    .as("message %d from rank %d", status.getTag(), sender)
                    .isEqualTo(-1);
        }
    }

    private static byte[] contents(int sender, int receiver, int number) {
        Random random = new Random(sender * 1_000_003L + receiver * 1009L + number);
        byte[] bytes = new byte[random.nextInt(LARGEST >> (number / 2 * 5 % 16))];
        random.nextBytes(bytes);
        return bytes;
    }
}
