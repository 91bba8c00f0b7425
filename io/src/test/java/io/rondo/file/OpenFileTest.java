package io.rondo.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.Collectives;
import io.rondo.collective.CommCollectives;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.file.FileGroup.Kind;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files on ranks that are threads of this JVM. */
class OpenFileTest {
    private static final String CALL = "a test";
    private static final TypeMap BYTE = TypeMap.basic(1, 1);

    @TempDir
    Path folder;

    @ParameterizedTest(name = "ranks on nodes {0}")
    @CsvSource({"0, 20", "0 0 0, 25", "0 1 0 2 1, 15"})
    void randomCallsDoWhatASerialModelDoes(String placement, int trials) {
        int[] nodes =
                Arrays.stream(placement.split(" ")).mapToInt(Integer::parseInt).toArray();
        Map<String, Boolean> used = new ConcurrentHashMap<>();
        onAll(TestCluster.of(nodes.length).nodes(nodes), files -> {
            for (int seed = 0; seed < trials; seed++) {
                try {
                    new DirectTrial(files, 100L * nodes.length + seed).run(folder.resolve("trial" + seed));
                } catch (AssertionError e) {
                    throw new AssertionError("trial " + seed + ": " + e.getMessage(), e);
                }
            }
            files.collectives.usage().forEach(counter -> used.put(counter.name, true));
        });
        assertThat(used).containsKeys("file read independent", "file write independent");
        if (nodes.length > 1) {
            String algorithm = placement.contains("1") ? "two_phase" : "two_phase_shared";
            assertThat(used).containsKeys("file read " + algorithm, "file write " + algorithm);
        }
    }

    @Test
    void atomicAccessesOfOneProcessNeverMix() {
        TypeMap comb = BYTE.vector(1, 3, 0).resized(0, 5);
        onAll(TestCluster.of(3), files -> {
            DirectTrial rank = new DirectTrial(files, 0);
            rank.open(folder.resolve("atomic").toString(), Map.of());
            rank.setView(0, 1, comb, "native");
            rank.setAtomicity(true);
            byte[] own = new byte[600];
            byte[] seen = new byte[own.length];
            Arrays.fill(own, (byte) (1 + files.p2p.processes.rank));
            for (int round = 0; round < 40; round++) {
                rank.access(DataAccess.WRITE_AT, FileTrial.Style.BLOCKING, 0, own, own.length, BYTE);
                rank.access(DataAccess.READ_AT, FileTrial.Style.BLOCKING, 0, seen, seen.length, BYTE);
                assertThat(seen).containsOnly(seen[0]);
            }
            rank.close();
        });
    }

    @Test
    void theSharedPointerServesOtherNodesWhileItsOwnerIsAway() throws IOException {
        Path log = folder.resolve("log");
        CountDownLatch written = new CountDownLatch(2);
        onAll(TestCluster.of(3).nodes(0, 1, 0), files -> {
            DirectTrial rank = new DirectTrial(files, 0);
            rank.open(log.toString(), Map.of());
            byte[] own = {(byte) files.p2p.processes.rank};
            if (own[0] == 0) {
                files.p2p.progress.exit();
                written.await();
                files.p2p.progress.enter();
            } else {
                for (int i = 0; i < 50; i++) {
                    rank.access(DataAccess.WRITE_SHARED, FileTrial.Style.BLOCKING, 0, own, 1, BYTE);
                }
                written.countDown();
            }
            rank.close();
        });
        byte[] bytes = Files.readAllBytes(log);
        assertThat(bytes).hasSize(100).containsOnly(1, 2);
        assertThat(IntStream.range(0, 100).map(i -> bytes[i]).sum()).isEqualTo(150);
    }

    @Test
    void aFailureBeforeBetweenOrAfterAgreementsLeavesAllRanksInStep() {
        onAll(TestCluster.of(3), files -> {
            DirectTrial rank = new DirectTrial(files, 0);
            rank.open(folder.resolve("failing").toString(), Map.of());
            FileGroup group = new FileGroup(files.p2p.contexts.world, rank.world, files.p2p.processes);
            for (int failing = 0; failing <= 2; failing++) {
                int agreementsBefore = failing;
                FileOperation.Body access = operation -> group.agreeAfter(operation, Kind.WRITE, () -> {
                    for (int round = 0; round < (group.rank == 1 ? agreementsBefore : 2); round++) {
                        group.agreeOnSuccess(operation, Kind.WRITE, () -> {});
                    }
                    if (group.rank == 1) {
                        throw new OutOfMemoryError("no room for the pieces");
                    }
                    return 0;
                });
                assertThatThrownBy(() -> rank.run(new FileOperation(files, rank.file, CALL, access)))
                        .hasMessageContaining("no room for the pieces");
                rank.setSize(failing);
            }
            rank.close();
        });
    }

    private interface Script {
        void run(OpenFiles files) throws Exception;
    }

    private static void onAll(TestCluster cluster, Script script) {
        ThreadLocal<Collectives.StartUp> startUp = new ThreadLocal<>();
        cluster.attachments((settings, size) -> {
            startUp.set(new Collectives.StartUp(settings, size));
            return startUp.get().attachment;
        });
        cluster.run((job, p2p) -> {
            try (Collectives collectives = new Collectives(job, p2p, startUp.get())) {
                OpenFiles files = new OpenFiles(p2p, collectives, job.notices());
                script.run(files);
                files.close();
                collectives.finish();
                p2p.finalization.await("the end of the test", false);
            }
        });
    }

    /** Calls an {@link OpenFile} as package {@code mpi} does, but on the world's own context. */
    private static final class DirectTrial extends FileTrial<TypeMap> {
        private final OpenFiles files;
        private final CommCollectives world;
        private OpenFile file;

        DirectTrial(OpenFiles files, long seed) {
            super(seed, files.p2p.processes.rank, files.p2p.processes.size());
            this.files = files;
            world = files.collectives.of(files.p2p.contexts.world, null);
        }

        @Override
        protected TypeMap number(int bytes) {
            return TypeMap.basic(bytes, bytes);
        }

        @Override
        protected TypeMap struct(int[] lengths, int[] displacements, List<TypeMap> types) {
            return TypeMap.struct(
                    lengths, Arrays.stream(displacements).asLongStream().toArray(), types::get);
        }

        @Override
        protected TypeMap repeat(TypeMap type, int count, int stride) {
            return type.vector(count, 1, stride).resized(0, (long) count * stride);
        }

        @Override
        protected void open(String name, Map<String, String> hints) {
            file = new OpenFile(files, files.p2p.contexts.world, world, name, CREATE_RDWR);
            run(file.open(CALL, hints));
        }

        @Override
        protected void close() {
            run(file.close(CALL));
        }

        @Override
        protected void barrier() {
            await(world.start(new CollectiveArguments()));
        }

        @Override
        protected void setView(long disp, int etypeBytes, TypeMap filetype, String representation) {
            run(file.setView(CALL, disp, etypeBytes, filetype, representation, Map.of()));
        }

        @Override
        protected void setSize(long bytes) {
            run(file.resize(CALL, bytes, false));
        }

        @Override
        protected void setAtomicity(boolean atomic) {
            run(file.setAtomic(CALL, atomic));
        }

        @Override
        protected void seek(boolean shared, long offset, int whence) {
            run(shared ? file.seekShared(CALL, offset, whence) : file.seek(CALL, offset, whence));
        }

        @Override
        protected long position(boolean shared) {
            return shared ? file.sharedPosition(CALL) : file.position();
        }

        @Override
        protected long access(DataAccess how, Style style, long offset, Object buffer, int count, TypeMap type) {
            Payload data = new Payload().set(Memory.of(buffer), 0, type.layout, count);
            FileOperation access = file.access(CALL, how, offset, data, type, style != Style.BLOCKING);
            await(style == Style.BLOCKING ? access.runHere() : access.runInBackground());
            return access.bytes();
        }

        private void run(FileOperation operation) {
            operation.runHere().releaseOrThrow();
        }

        private void await(Operation operation) {
            files.p2p.progress.await(operation, CALL);
            operation.releaseOrThrow();
        }
    }
}
