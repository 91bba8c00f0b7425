package io.rondo.collective.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AlgorithmTableTest {
    private final List<String> notices = new ArrayList<>();

    @Test
    void theBuiltInRulesServeEverySituation() {
        AlgorithmTable table = new AlgorithmTable(Settings.of(Map.of()), new Notices(0, notices::add));
        Random random = new Random(1);
        for (int trial = 0; trial < 20_000; trial++) {
            int ranks = 1 + random.nextInt(1 << random.nextInt(12));
            int nodes = 1 + random.nextInt(ranks);
            Situation situation = new Situation(
                    Catalogue.kinds().get(random.nextInt(Catalogue.kinds().size())),
                    1L << random.nextInt(36),
                    ranks,
                    nodes,
                    random.nextBoolean(),
                    nodes == 1 && random.nextBoolean(),
                    random.nextBoolean());

            int chosen = Catalogue.names(situation.kind())
                    .indexOf(table.choose(situation, true).name());
            assertThat(Catalogue.of(situation.kind()).get(chosen).unmetNeed(situation))
                    .as("%s", situation)
                    .isNull();
        }
        assertThat(notices).isEmpty();
    }

    @Test
    void aForcedAlgorithmThatCannotServeFallsBackAndSaysSoOnce() {
        AlgorithmTable table = allreduceBy("ring");

        assertThat(table.choose(allreduce(8, true, false), true).name()).isEqualTo("ring");
        assertThat(notices).isEmpty();
        assertThat(table.choose(allreduce(8, false, false), true).name()).isEqualTo("recursive_doubling");
        table.choose(allreduce(16, false, false), true);

        assertThat(notices)
                .singleElement()
                .asString()
                .contains("RONDO_COLL_ALLREDUCE asks for ring", "a commutative operation", "recursive_doubling");
    }

    @Test
    void theExplanationGivesEachRangeOfSizesWithItsOrigin() {
        AlgorithmTable table =
                allreduceBy("streaming if bytes>16 bytes<=1m ranks>=4; ring if nodes=1; ring if bytes>1m");
        Origin variable = new Origin(Origin.Source.ENVIRONMENT, "RONDO_COLL_ALLREDUCE");

        assertThat(table.explain(allreduce(0, true, false)))
                .containsExactly(
                        new AlgorithmTable.SizeRange(0, 16, "recursive_doubling", Origin.DEFAULT),
                        new AlgorithmTable.SizeRange(17, 1 << 20, "streaming", variable),
                        new AlgorithmTable.SizeRange((1 << 20) + 1, ByteSize.INFINITE, "ring", variable));
    }

    @Test
    void aRuleCanAskForDeviceMemory() {
        AlgorithmTable table = allreduceBy("streaming if memory=device; ring if memory=host");

        assertThat(table.choose(allreduce(8, true, true), true).name()).isEqualTo("streaming");
        assertThat(table.choose(allreduce(8, true, false), true).name()).isEqualTo("ring");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rign",
                "ring if",
                "ring bytes<1",
                "ring when bytes<1",
                "ring if size<1",
                "ring if bytes<lots",
                "ring if ranks=1k",
                "ring if memory=disk",
                "ring, streaming"
            })
    void aBadValueIsRefusedWithTheKnownNames(String text) {
        assertThatThrownBy(
                        () -> Settings.of(Map.of("RONDO_COLL_ALLREDUCE", text)).check(CollectiveSettings.ALL))
                .hasMessageContainingAll("RONDO_COLL_ALLREDUCE", text, "recursive_doubling", "ring, streaming");
    }

    private AlgorithmTable allreduceBy(String rules) {
        return new AlgorithmTable(Settings.of(Map.of("RONDO_COLL_ALLREDUCE", rules)), new Notices(0, notices::add));
    }

    /** On four ranks, each on its own node. */
    private static Situation allreduce(long bytes, boolean commutative, boolean onDevice) {
        return new Situation(CollectiveKind.ALLREDUCE, bytes, 4, 4, commutative, false, onDevice);
    }
}
