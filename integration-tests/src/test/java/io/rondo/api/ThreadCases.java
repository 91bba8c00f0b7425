package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Message;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;

/** Calls from many threads, whatever level was asked for. The threads are virtual where the JDK has those. */
final class ThreadCases extends Cases {
    private static final int THREADS = 6;
    private static final int ROUNDS = 50;

    public void theLevelAndTheMainThreadAreKnown() {
        assertThat(MPI.queryThread())
                .isEqualTo(Boolean.getBoolean("threads") ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
        assertThat(MPI.isThreadMain()).isTrue();
        inThreads(1, thread -> assertThat(MPI.isThreadMain()).isFalse());
    }

    public void eachThreadGetsItsOwnMessages() {
        inThreads(THREADS, thread -> {
            for (int round = 0; round < ROUNDS; round++) {
                int count = round % 10 == 0 ? LARGE : 1;
                int[] data = dataOf(me + 10 * thread, count);
                world.sendRecvReplace(data, count, MPI.INT, right, thread, left, thread);
                assertThat(data).isEqualTo(dataOf(left + 10 * thread, count));
            }
        });
    }

    public void aParallelStreamSendsWhileAnotherThreadReceives() {
        int messages = 5_000;
        inThreads(2, thread -> {
            if (thread == 0) {
                IntStream.range(0, messages)
                        .parallel()
                        .forEach(tag -> world.send(dataOf(tag % 1000, 4), 4, MPI.INT, right, tag));
                return;
            }
            int[] got = new int[4];
            boolean[] seen = new boolean[messages];
            for (int i = 0; i < messages; i++) {
                int tag = world.recv(got, 4, MPI.INT, left, MPI.ANY_TAG).getTag();
                seen[tag] = Arrays.equals(got, dataOf(tag % 1000, 4));
            }
            assertThat(seen).containsOnly(true);
        });
    }

    /** The standard forbids this, but calls that are all alike have only one possible meaning. */
    public void threadsMayReduceOnOneCommunicator() {
        inThreads(3, thread -> {
            for (int round = 0; round < 4 * ROUNDS; round++) {
                int[] value = {1};
                world.allReduce(value, 1, MPI.INT, MPI.SUM);
                assertThat(value).containsExactly(size);
            }
        });
    }

    public void severalThreadsMayWaitForOneRequest() {
        for (int round = 1; round <= ROUNDS; round++) {
            int[] sent = {round};
            int[] got = {0};
            Request receive = world.iRecv(got, 1, MPI.INT, left, 0);
            inThreads(4, thread -> {
                if (thread < 3) {
                    receive.waitFor();
                    assertThat(got).isEqualTo(sent);
                } else {
                    world.barrier();
                    world.send(sent, 1, MPI.INT, right, 0);
                }
            });
        }
    }

    public void threadsMayShareOutAnArrayOfRequests() {
        Request[] receives = new Request[ROUNDS];
        Arrays.setAll(receives, tag -> world.iRecv(null, 0, MPI.INT, left, tag));
        AtomicInteger completed = new AtomicInteger();
        inThreads(3, thread -> {
            if (thread == 2) {
                IntStream.range(0, ROUNDS).forEach(tag -> world.sSend(null, 0, MPI.INT, right, tag));
                return;
            }
            while (Request.waitAny(receives) != MPI.UNDEFINED) {
                completed.incrementAndGet();
            }
        });
        assertThat(completed).hasValue(ROUNDS);
    }

    public void aThreadMayWaitForWhatAnotherHasStarted() {
        for (int count : new int[] {1, LARGE}) {
            int[] got = new int[count];
            Request receive = world.iRecv(got, count, MPI.INT, left, 0);
            inThreads(2, thread -> {
                if (thread == 0) {
                    receive.waitFor();
                } else {
                    world.barrier();
                    world.send(dataOf(me, count), count, MPI.INT, right, 0);
                }
            });
            assertThat(got).isEqualTo(dataOf(left, count));
        }
    }

    /** There are more threads than carriers, and each can go on only after one that was started later. */
    public void blockedThreadsStopNoOther() {
        int chain = 64;
        inThreads(chain, thread -> {
            if (thread < chain - 1) {
                assertStatus(world.recv(null, 0, MPI.INT, left, thread), left, thread, 0);
            }
            if (thread > 0) {
                world.sSend(null, 0, MPI.INT, right, thread - 1);
            }
        });
    }

    /** Virtual threads are never preempted, so those that poll have to make way for the ones started later. */
    public void pollingThreadsStopNoOther() {
        int chain = Runtime.getRuntime().availableProcessors() + 2;
        inThreads(chain, thread -> {
            if (thread < chain - 1) {
                Request receive = world.iRecv(null, 0, MPI.INT, me, thread);
                while (!receive.test()) {
                    Thread.onSpinWait();
                }
            }
            if (thread > 0) {
                world.send(null, 0, MPI.INT, me, thread - 1);
            }
        });
    }

    public void matchedProbesShareOutMessagesOfUnknownSize() {
        inThreads(THREADS, thread -> {
            Message message = new Message();
            for (int round = 1; round <= ROUNDS; round++) {
                Request send = world.iSend(dataOf(me, round), round, MPI.INT, right, 0);
                int[] got = new int[message.mProbe(left, 0, world).getCount(MPI.INT)];
                message.mRecv(got, got.length, MPI.INT);
                assertThat(got).isEqualTo(dataOf(left, got.length));
                send.waitFor();
            }
        });
    }

    public void aWaitEndsWhenAnotherThreadCancels() {
        Request receive = world.iRecv(null, 0, MPI.INT, left, 0);
        inThreads(2, thread -> {
            if (thread == 0) {
                assertThat(receive.waitStatus().isCancelled()).isTrue();
            } else {
                world.barrier();
                receive.cancel();
            }
        });
    }

    public void threadsCreateCommunicatorsAndShareAnOperation() {
        Op sum = new Op(
                new UserFunction() {
                    @Override
                    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                        inOut.putInt(0, in.getInt(0) + inOut.getInt(0));
                    }
                },
                true);
        inThreads(THREADS, thread -> {
            try (Intracomm own = world.createGroup(world.getGroup(), thread)) {
                for (int round = 0; round < 5; round++) {
                    try (Intracomm twin = own.dup();
                            Intracomm reversed = twin.split(0, -me)) {
                        int[] value = {thread};
                        reversed.allReduce(value, 1, MPI.INT, sum);
                        assertThat(value).containsExactly(thread * size);
                    }
                }
            }
        });
    }

    private static void inThreads(int count, IntConsumer body) {
        ThreadFactory factory = factory();
        List<Thread> threads = IntStream.range(0, count)
                .mapToObj(index -> factory.newThread(() -> body.accept(index)))
                .toList();
        for (Thread thread : threads) {
            thread.setUncaughtExceptionHandler((failed, error) -> {
                error.printStackTrace();
                MPI.COMM_WORLD.abort(1);
            });
            thread.start();
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static ThreadFactory factory() {
        if (Runtime.version().feature() < 21) {
            return Thread::new;
        }
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK should have virtual threads", e);
        }
    }
}
