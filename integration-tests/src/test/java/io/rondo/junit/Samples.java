package io.rondo.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests as users write them, many of them to fail, for {@link MpiTestIT} to run. */
final class Samples {
    private Samples() {}

    private static void say(String text) {
        if (MPI.COMM_WORLD.getRank() == 1) {
            System.out.println(text);
        }
    }

    private static void awaitRank(int source) {
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, source, 7);
    }

    abstract static class Base {
        @Order(1)
        @MpiTest(ranks = 3)
        void inherited() {
            assertThrows(AssertionError.class, () -> {
                assert false;
            });
            assertThrows(MPIException.class, () -> awaitRank(3));
            System.out.print(MPI.COMM_WORLD.getRank() == 1 ? System.getProperty("greeting") : "");
        }
    }

    @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
    static class LifeCycle extends Base {
        @TempDir
        static Path folder;

        final int rank = MPI.COMM_WORLD.getRank();

        @BeforeAll
        static void beforeAll(Comm world) throws Exception {
            Files.createFile(folder.resolve("made"));
            say("before all on " + world.getSize());
        }

        @BeforeEach
        void beforeEach() {
            say("before");
        }

        @AfterEach
        void afterEach() {
            say("after");
        }

        @AfterAll
        static void afterAll() {
            say("after all");
        }

        @Order(2)
        @MpiTest(ranks = 3)
        void differs() {
            assertEquals(0, rank);
        }

        @Order(3)
        @MpiTest(ranks = 3)
        void assumes() {
            assumeTrue(rank < 2, "needs a low rank");
        }

        @Order(4)
        @MpiTest(ranks = 3)
        void cannotBeSerialized() {
            assertEquals(List.of(), rank == 2 ? List.of(Thread.currentThread()) : List.of());
        }

        @Disabled
        @MpiTest(ranks = 3)
        void disabled() {}

        @MpiTest(ranks = 0)
        void hasNoRanks() {}

        @Nested
        @MpiTest(ranks = 3)
        class Inner {
            @ParameterizedTest(name = "sum of {0}")
            @ValueSource(ints = {1, 2})
            void adds(int each, Intracomm world) {
                int[] sum = {each};
                world.allReduce(sum, 1, MPI.INT, MPI.SUM);
                assertTrue(Files.exists(folder.resolve("made")));
                say("sum " + sum[0]);
            }

            @AfterAll
            static void leave() {
                if (MPI.COMM_WORLD.getRank() == 2) {
                    throw new IllegalStateException("cannot leave");
                }
            }
        }
    }

    /** Each but the last leaves its job unfit. */
    @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
    static class Trouble {
        @AfterEach
        void meet() {
            if (MPI.isInitialized()) {
                MPI.COMM_WORLD.barrier();
            }
        }

        @MpiTest
        void failsWhileAwaited(Comm world) {
            assertEquals(0, world.getRank(), "gives up");
            awaitRank(1);
        }

        @MpiTest
        void deadlocks(Comm world) {
            awaitRank(1 - world.getRank());
        }

        @MpiTest(ranks = 1)
        void exits() {
            System.exit(3);
        }

        @Timeout(1)
        @MpiTest(ranks = 1)
        void spins(Comm world) {
            while (world.getRank() == 0) {
                Thread.onSpinWait();
            }
        }

        @Order(Integer.MAX_VALUE - 1)
        @MpiTest
        void leavesAMessage(Comm world) {
            world.send(new int[] {-1}, 1, MPI.INT, 0, 7);
        }

        @Order(Integer.MAX_VALUE)
        @MpiTest
        void waitsForASlowRank(Comm world) throws InterruptedException {
            int[] value = {world.getRank()};
            if (world.getRank() == 1) {
                Thread.sleep(2500);
                world.send(value, 1, MPI.INT, 0, 7);
            } else {
                world.recv(value, 1, MPI.INT, MPI.ANY_SOURCE, 7);
            }
            assertEquals(1, value[0]);
        }

        @Test
        void staysInTheTestJvm() {
            assertFalse(MPI.isInitialized());
        }
    }
}
