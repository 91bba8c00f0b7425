package io.rondo.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the tuner makes of timings from a model, whose right answer is known. */
class DecisionsTest {
    private static final MessageClass MESSAGES = new MessageClass(PeerClass.SHM, MemoryPair.HH);
    private static final List<Long> SIZES = TuningEffort.QUICK.messageSizes();
    private static final String THRESHOLD = "rndv.thresh.shm.hh";
    private static final String SCHEME = "rndv.scheme.shm.hh";
    private static final int EAGER = 0;
    private static final int SPLIT = 3;
    private static final int PIPELINE = 4;

    private final ProtocolSweep protocols = new ProtocolSweep(
            MESSAGES,
            MessagePattern.BOTH.workloads(MemoryPair.HH),
            SIZES,
            route(Map.of(THRESHOLD, "64k", SCHEME, "pipeline")));

    private interface Model {
        double micros(int candidate, int workload, long bytes);
    }

    @Test
    void findsTheThresholdAndTheCrossoverOfTwoSchemes() {
        Model model = (candidate, workload, bytes) ->
                candidate == (bytes < 8192 ? EAGER : bytes < 256 << 10 ? PIPELINE : SPLIT) ? 1 : 1.5;

        assertThat(protocols.decide(times(5, SIZES, model, 0.02, 1)))
                .isEqualTo(Map.of(THRESHOLD, "8k", SCHEME, "pipeline,256k:split"));
    }

    @Test
    void whatItWritesIsWithinTenPercentOfTheBestAtEverySize() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            double[] start = random.doubles(5, 1, 6).toArray();
            double[] perByte = random.doubles(5, 5e-5, 2e-4).toArray();
            Model model = (candidate, workload, bytes) ->
                    candidate == EAGER ? 0.2 + bytes * 3e-4 : start[candidate] + bytes * perByte[candidate];
            Map<String, String> entries = new HashMap<>(Map.of(THRESHOLD, "64k", SCHEME, "pipeline"));
            entries.putAll(protocols.decide(times(5, SIZES, model, 0.01, seed)));

            Route tuned = route(entries);
            for (long bytes : SIZES) {
                double chosen = model.micros(List.of(Protocol.values()).indexOf(tuned.protocolAt(bytes)), 0, bytes);
                for (int other = 0; other < 5; other++) {
                    assertThat(chosen)
                            .as("seed %d, %d bytes, %s", seed, bytes, entries)
                            .isLessThan(1.1 * model.micros(other, 0, bytes));
                }
            }
        }
    }

    @Test
    void keepsTheDefaultsWhereTheDifferenceIsNoise() {
        for (int seed = 0; seed < 100; seed++) {
            assertThat(protocols.decide(times(5, SIZES, (candidate, workload, bytes) -> 1, 0.06, seed)))
                    .as("seed %d", seed)
                    .isEmpty();
        }
    }

    @Test
    void theDefaultOfEveryMessageClassIsAmongItsCandidates() {
        ProtocolTable defaults = new ProtocolTable(CandidateSettings.of(Map.of(), Map.of()));
        for (PeerClass peers : EnumSet.complementOf(EnumSet.of(PeerClass.SELF))) {
            for (MemoryPair pair : MemoryPair.values()) {
                MessageClass messages = new MessageClass(peers, pair);
                Sweep sweep = new ProtocolSweep(messages, List.of(), SIZES, messages.routeIn(defaults));

                assertThat(sweep.decide(times(sweep.candidates().size(), SIZES, (each, w, bytes) -> 1, 0, 1)))
                        .as("%s", messages)
                        .isEmpty();
            }
        }
    }

    @Test
    void schemesThatCannotServeAnArrayAreNotTimed() {
        assertThat(new ProtocolSweep(
                                new MessageClass(PeerClass.UCX_OTHER_NODE, MemoryPair.AH),
                                List.of(),
                                SIZES,
                                protocols.defaults())
                        .protocols())
                .containsExactly(Protocol.EAGER, Protocol.PIPELINE);
    }

    @Test
    void doesNotSpeedOneWorkloadAtAGreaterCostToAnother() {
        Model model = (candidate, workload, bytes) -> candidate != SPLIT ? 1 : workload == 0 ? 0.8 : 2;

        assertThat(protocols.decide(times(5, SIZES, model, 0, 1))).isEmpty();
    }

    @Test
    void eagerDoesNotReturnAboveARendezvous() {
        Model model =
                (candidate, workload, bytes) -> candidate != EAGER ? 1 : bytes < 4096 || bytes == 1 << 20 ? 0.5 : 2;

        assertThat(protocols.decide(times(5, SIZES, model, 0, 1))).isEqualTo(Map.of(THRESHOLD, "4k"));
    }

    @Test
    void eagerIsNotExtendedFarBeyondWhatWasMeasured() {
        Model model = (candidate, workload, bytes) -> candidate == EAGER ? 1 : 2;

        assertThat(protocols.decide(times(5, SIZES, model, 0, 1))).isEqualTo(Map.of(THRESHOLD, "8m"));
    }

    @Test
    void writesARuleOnlyForTheSizesWhereAnotherAlgorithmWins() {
        List<Long> sizes = List.of(32L, 512L, 8192L, 131_072L);
        List<SizeRange> defaults = List.of(new SizeRange(0, ByteSize.INFINITE, "ring", Origin.DEFAULT));
        Sweep sweep = new AlgorithmSweep(
                CollectiveKind.ALLGATHER, "ranks=4", List.of("bruck", "ring"), defaults, List.of(), sizes);
        Model model = (candidate, workload, bytes) -> candidate == 1 ? 1 : bytes == 512 || bytes == 8192 ? 0.7 : 1.3;

        assertThat(sweep.decide(times(2, sizes, model, 0.02, 1)))
                .isEqualTo(Map.of("coll.allgather", "bruck if bytes>=256 bytes<64k ranks=4"));
    }

    @Test
    void changesAFragmentSizeOnlyForAGainWorthHaving() {
        Sweep sweep = ValueSweep.fragmentSize(MESSAGES, MessagePattern.BOTH);
        int candidates = sweep.candidates().size();

        assertThat(sweep.decide(times(candidates, sweep.sizes(), (each, w, b) -> each == 2 ? 0.8 : 1, 0, 1)))
                .isEqualTo(Map.of("fragment.size.shm.hh", "16k"));
        assertThat(sweep.decide(times(candidates, sweep.sizes(), (each, w, b) -> each == 2 ? 0.97 : 1, 0, 1)))
                .isEmpty();
    }

    @Test
    void aSecondTimingConfirmsOnlyAGain() {
        assertThat(times(2, SIZES, (each, w, bytes) -> each == 1 && bytes == 4096 ? 0.7 : 1, 0.02, 1)
                        .confirmsSecond())
                .isTrue();
        assertThat(times(2, SIZES, (each, w, bytes) -> 1, 0.02, 1).confirmsSecond())
                .isFalse();
    }

    @Test
    void whereWorkloadsDisagreeTheSmallerWorstLossWins() {
        double[][] micros = {{1.5, 1}, {1, 1.6}, {1.2, 1.2}, {2, 2}, {1.4, 1.4}};
        Model model = (candidate, workload, bytes) ->
                bytes < 8192 ? (candidate == EAGER ? 1 : 2) : micros[candidate][workload];

        assertThat(protocols.decide(times(5, SIZES, model, 0.02, 1))).isEqualTo(Map.of(THRESHOLD, "8k", SCHEME, "put"));
    }

    @Test
    void theCheckTellsACompromiseFromAMiss() {
        // The settings in force are the first candidate, and behave as eager, the second, does.
        Model model = (candidate, workload, bytes) -> candidate <= 1
                ? 1
                : bytes == 1024 ? 0.5 : bytes == 4096 && workload == 0 ? 0.8 : bytes == 8192 ? 0.95 : 2;

        assertThat(new CheckReport(protocols, protocols.defaults(), times(6, SIZES, model, 0, 1)).lines())
                .endsWith(
                        "within 10% of the best forced protocol at 14 of 16 sizes",
                        "no protocol suits both workloads at 4k (1.25); tune with --workload for one of them",
                        "another protocol would do better at 1k (2.00)");
    }

    @Test
    void theCheckGivesNoAdviceWhereTheBestProtocolIsInForce() {
        // Eager and then the pipeline are in force and best, but their first timing was disturbed.
        Model model = (candidate, workload, bytes) ->
                candidate == 0 ? 1.3 : candidate - 1 == (bytes < 65536 ? EAGER : PIPELINE) ? 1 : 2;

        assertThat(new CheckReport(protocols, protocols.defaults(), times(6, SIZES, model, 0, 1)).lines())
                .endsWith("within 10% of the best forced protocol at 16 of 16 sizes")
                .noneMatch(line -> line.endsWith("*"));
    }

    @Test
    void aChangeIsShownWithItsTimesAtEverySize() {
        CandidateTimes times = times(2, SIZES, (each, w, bytes) -> each == 1 && bytes == 4096 ? 0.7 : 1, 0, 1);

        assertThat(SweepResult.changed(protocols, Map.of(THRESHOLD, "1k"), times)
                        .evidence())
                .filteredOn(line -> line.matches(" *\\w+( +[\\d.]+ -> [\\d.]+){2}"))
                .hasSameSizeAs(SIZES);
    }

    @Test
    void aTuneThatMeasuredNothingFails() {
        assertThatThrownBy(() -> Tuner.requireMeasurement(List.of(SweepResult.notMeasured(protocols))))
                .hasMessageContaining("nothing is written");
    }

    @Test
    void theRulesForTheHostAndForDevicesBecomeOneEntry() {
        List<SweepResult> results = new ArrayList<>();
        for (String rule : List.of("ring if ranks=4 memory=host", "nccl if ranks=4 memory=device")) {
            String shape = rule.split(" if ", 2)[1];
            Sweep sweep =
                    new AlgorithmSweep(CollectiveKind.ALLREDUCE, shape, List.of(), List.of(), List.of(), List.of());
            results.add(new SweepResult(sweep, Map.of("coll.allreduce", rule), List.of()));
        }

        assertThat(TuningFileWriter.fresh().text(results, List.of(), Map.of()).lines())
                .contains("# algorithms of allreduce", "# algorithms of allreduce on device")
                .filteredOn(line -> line.startsWith("coll."))
                .containsExactly("coll.allreduce = nccl if ranks=4 memory=device; ring if ranks=4 memory=host");
    }

    @Test
    void anUpdatedFileLosesOnlyWhatWasMeasuredAgain(@TempDir Path directory) throws IOException {
        Sweep allgather =
                new AlgorithmSweep(CollectiveKind.ALLGATHER, "ranks=4", List.of(), List.of(), List.of(), List.of());
        Sweep fragments = ValueSweep.fragmentSize(MESSAGES, MessagePattern.BOTH);
        Path file = Files.writeString(directory.resolve("t"), """
                # By the site's admin
                rndv.scheme = put

                # fragment size, host to host over shm
                #   old evidence
                fragment.size.shm.hh = 8k

                # protocols, host to host over shm
                #   old evidence
                export RONDO_RNDV_THRESH_SHM_HH=1k

                coll.allgather = ring if ranks=8; \\
                                 bruck if ranks=4
                """);
        List<SweepResult> results = List.of(
                SweepResult.notMeasured(fragments),
                new SweepResult(protocols, Map.of(THRESHOLD, "2k"), List.of("new evidence")),
                new SweepResult(allgather, Map.of("coll.allgather", "ring if bytes<1k ranks=4"), List.of()));

        assertThat(TuningFileWriter.updating(file.toString()).text(results, List.of("today"), Map.of()))
                .isEqualTo("""
                # By the site's admin
                rndv.scheme = put

                # fragment size, host to host over shm
                #   old evidence
                fragment.size.shm.hh = 8k

                # protocols, host to host over shm
                #   today
                #   new evidence
                rndv.thresh.shm.hh = 2k
                rndv.scheme.shm.hh = auto

                # algorithms of allgather
                #   today
                coll.allgather = ring if bytes<1k ranks=4; ring if ranks=8
                """);
    }

    /**
     * Nine rounds on two workloads, each timing up to {@code noise} too slow and one of nine disturbed badly, on a
     * machine that at times runs at a third of its speed.
     */
    private static CandidateTimes times(int candidates, List<Long> sizes, Model model, double noise, int seed) {
        Random random = new Random(seed);
        double[][][][] rounds = new double[9][sizes.size()][2][candidates];
        for (int size = 0; size < sizes.size(); size++) {
            int[] slowdowns = random.ints(rounds.length, 1, 4).toArray();
            for (int workload = 0; workload < 2; workload++) {
                for (int candidate = 0; candidate < candidates; candidate++) {
                    double exact = model.micros(candidate, workload, sizes.get(size));
                    for (int round = 0; round < rounds.length; round++) {
                        rounds[round][size][workload][candidate] =
                                exact * slowdowns[round] * (1 + noise * random.nextDouble());
                    }
                    rounds[random.nextInt(rounds.length)][size][workload][candidate] *= 10;
                }
            }
        }
        return new CandidateTimes(sizes, List.of(rounds));
    }

    private static Route route(Map<String, String> entries) {
        return MESSAGES.routeIn(new ProtocolTable(CandidateSettings.of(entries, Map.of())));
    }
}
