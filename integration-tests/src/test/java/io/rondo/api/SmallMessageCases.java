package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import mpi.MPI;
import mpi.Request;

/** Messages that can take the immediate path, which goes round the queues and must never be seen to. */
final class SmallMessageCases extends Cases {
    private static final ByteOrder SWAPPED =
            ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;

    public void everyLengthArrivesAndNothingBeyondIt() {
        for (int count = 0; count < 260; count++) {
            world.send(count % 2 == 0 ? dataOf(me, count) : direct(dataOf(me, count)), count, MPI.INT, right, count);
            IntBuffer got = count % 4 < 2 ? IntBuffer.allocate(count + 2) : MPI.newIntBuffer(count + 2);
            int tag = count % 3 == 0 ? MPI.ANY_TAG : count;
            assertStatus(
                    world.recv(got.isDirect() ? got : got.array(), count + 1, MPI.INT, left, tag), left, count, count);
            assertThat(got).isEqualTo(IntBuffer.wrap(Arrays.copyOf(dataOf(left, count), count + 2)));
        }
    }

    public void aSliceOfAnArrayStartsAtItsOffset() {
        for (int count : new int[] {1, 3, 100}) {
            int[] got = new int[count + 9];
            Request receive = world.iRecv(MPI.slice(got, 7), count, MPI.INT, left, 0);
            world.send(MPI.slice(dataOf(me, count + 2), 2), count, MPI.INT, right, 0);
            assertStatus(receive.waitStatus(), left, 0, count);
            int[] sent = dataOf(left, count + 2);
            assertThat(got).isEqualTo(ints(count + 9, i -> i < 7 || i >= 7 + count ? 0 : sent[i - 5]));

            short[] shorts = new short[count + 2];
            Arrays.fill(shorts, 1, count + 1, (short) 2);
            world.allReduce(MPI.slice(shorts, 1), count, MPI.SHORT, MPI.SUM);
            assertThat(ints(count + 2, i -> shorts[i]))
                    .isEqualTo(ints(count + 2, i -> i % (count + 1) == 0 ? 0 : 2 * size));
        }
    }

    public void aReceiveFromAnySourceNamesItsSenderAndLeavesEarlierReceivesTheirMessages() {
        int[] next = new int[size];
        for (int round = 0; round < 100; round++) {
            int[] first = new int[2];
            Request earlier = world.iRecv(first, 2, MPI.INT, left, round);
            world.send(new int[] {me, -1}, 2, MPI.INT, right, round);
            for (int peer = 0; peer < size; peer++) {
                world.send(new int[] {me, round}, 2, MPI.INT, peer, round);
            }
            if (round % 2 == 0) {
                earlier.waitFor();
            }
            for (int i = 0; i < size; i++) {
                int[] got = new int[2];
                assertStatus(world.recv(got, 2, MPI.INT, MPI.ANY_SOURCE, round), got[0], round, 2);
                assertThat(got[1]).isEqualTo(next[got[0]]++);
            }
            earlier.waitFor();
            assertThat(first).containsExactly(left, -1);
        }
    }

    /** The oracle is the standard's rule: each message goes to the earliest receive that accepts it. */
    public void receivesMatchInTheOrderOfPostingWhateverTheOrderOfWaiting() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            int count = round == 100 ? 300 : 1 + random.nextInt(5);
            int[] tags = ints(count, i -> random.nextInt(2));
            int[][] got = new int[count][1];
            List<Request> receives = new ArrayList<>();
            for (int i = 0; i < count - 1; i++) {
                int source = random.nextInt(10) == 0 ? MPI.ANY_SOURCE : left;
                receives.add(world.iRecv(got[i], 1, MPI.INT, source, random.nextInt(4) == 0 ? MPI.ANY_TAG : tags[i]));
            }
            for (int i = 0; i < count; i++) {
                world.send(new int[] {1000 * round + i}, 1, MPI.INT, right, tags[i]);
            }
            world.recv(got[count - 1], 1, MPI.INT, left, tags[count - 1]);
            Collections.shuffle(receives, random);
            receives.forEach(Request::waitFor);
            for (int i = 0; i < count; i++) {
                assertThat(got[i][0]).isEqualTo(1000 * round + i);
            }
        }
    }

    public void smallCollectivesAlternateWithMessages() {
        for (int round = 0; round < 100; round++) {
            int[] passed = new int[1];
            Request receive = world.iRecv(passed, 1, MPI.INT, left, 0);
            int[] value = {me == round % size ? round : -1};
            world.bcast(value, 1, MPI.INT, round % size);
            world.send(value, 1, MPI.INT, right, 0);
            world.allReduce(value, 1, MPI.INT, MPI.SUM);
            receive.waitFor();
            assertThat(new int[] {passed[0], value[0]}).containsExactly(round, round * size);
        }
    }

    public void aSmallMessageDoesNotOvertakeALargeOne() {
        for (int round = 0; round < 5; round++) {
            Request large = world.iSend(dataOf(me, LARGE), LARGE, MPI.INT, right, 0);
            Request small = world.iSend(dataOf(me, 1), 1, MPI.INT, right, 0);
            assertStatus(world.recv(new int[LARGE], LARGE, MPI.INT, left, 0), left, 0, LARGE);
            assertStatus(world.recv(new int[1], 1, MPI.INT, left, 0), left, 0, 1);
            Request.waitAll(new Request[] {small, large});
        }
    }

    public void aConflictOfByteOrdersIsNamedByEveryKindOfReceive() {
        IntBuffer swapped = ByteBuffer.allocateDirect(4).order(SWAPPED).asIntBuffer();
        for (Object plain : List.of(new int[1], MPI.newIntBuffer(1))) {
            for (List<Object> pair : List.of(List.of(swapped, plain), List.of(plain, swapped))) {
                world.send(pair.get(0), 1, MPI.INT, right, 0);
                assertThat(assertRaises(MPI.ERR_TYPE, () -> world.recv(pair.get(1), 1, MPI.INT, left, 0)))
                        .hasMessageContaining("order");
                Request receive = world.iRecv(pair.get(1), 1, MPI.INT, left, 0);
                world.send(pair.get(0), 1, MPI.INT, right, 0);
                assertThat(assertRaises(MPI.ERR_TYPE, receive::waitFor)).hasMessageContaining("order");
            }
        }
    }

    public void aSmallNonblockingBufferedSendNeedsNoAttachedBuffer() {
        Request send = world.ibSend(dataOf(me, 2), 2, MPI.INT, right, 0);
        int[] got = new int[2];
        world.recv(got, 2, MPI.INT, left, 0);
        send.waitFor();
        assertThat(got).isEqualTo(dataOf(left, 2));
    }

    public void waitAnyDrainsManyRequests() {
        int count = 5_000;
        int[][] got = new int[count][1];
        Request[] requests = new Request[2 * count];
        for (int i = 0; i < count; i++) {
            requests[i] = world.iRecv(got[i], 1, MPI.INT, left, i);
            requests[count + i] = world.iSend(new int[] {count - i}, 1, MPI.INT, right, count - 1 - i);
        }
        boolean[] seen = new boolean[requests.length];
        for (int i = 0; i < requests.length; i++) {
            int index = Request.waitAny(requests);
            seen[index] = index >= count || got[index][0] == index + 1;
        }
        assertThat(seen).containsOnly(true);
        assertThat(Request.waitAny(requests)).isEqualTo(MPI.UNDEFINED);
    }

    public void arraysMayMoveWhileTheirOperationsArePending() {
        for (int count : new int[] {1, LARGE}) {
            int[] got = new int[count];
            Request receive = world.iRecv(got, count, MPI.INT, left, 0);
            Request send = world.iSend(dataOf(me, count), count, MPI.INT, right, 0);
            System.gc();
            Request.waitAll(new Request[] {receive, send});
            assertThat(got).isEqualTo(dataOf(left, count));
        }
    }
}
