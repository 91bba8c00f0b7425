package io.rondo.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** Runs the {@link Samples} as a build tool would. Tests and classes go by their names. */
class MpiTestIT {
    private final Map<String, Throwable> thrown = new HashMap<>();

    /** What was printed since the last test or class ended, for each that did end. */
    private final Map<String, List<String>> output = new HashMap<>();

    @Test
    void whatJUnitPromisesHoldsOnTheRanks() {
        run(Samples.LifeCycle.class);

        assertThat(thrown).containsOnlyKeys("differs", "assumes", "cannotBeSerialized", "hasNoRanks", "Inner");
        assertThat(output)
                .containsEntry("inherited", List.of("[1] before all on 3", "[1] before", "[1] helloafter"))
                .containsEntry("sum of 2", List.of("[1] before", "[1] sum 6", "[1] after"))
                .containsEntry("Samples$LifeCycle", List.of("[1] after all"))
                .doesNotContainKey("disabled");
        assertThat(output.values().stream().flatMap(List::stream)).containsOnlyOnce("[1] before all on 3");

        AssertionFailedError differs = (AssertionFailedError) thrown.get("differs");
        assertThat(differs).hasMessage("rank 1 of 3, and also [2]: expected: <0> but was: <1>");
        assertThat(List.of(differs.getExpected().getValue(), differs.getActual().getValue()))
                .containsExactly(0, 1);
        assertThat(differs.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("differs"));
        assertThat(thrown.get("cannotBeSerialized"))
                .isInstanceOf(AssertionFailedError.class)
                .hasMessageStartingWith("rank 2 of 3: expected: <[]> but was: <[Thread[");
        assertThat(thrown.get("assumes"))
                .isInstanceOf(TestAbortedException.class)
                .hasMessage("rank 2 of 3: Assumption failed: needs a low rank");
        assertThat(thrown.get("hasNoRanks")).hasMessageContaining("ranks, not 0");
        assertThat(thrown.get("Inner"))
                .rootCause()
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("cannot leave");
    }

    @Test
    void aTestThatHarmsItsJobHarmsNoOtherTest() {
        run(Samples.Trouble.class);

        assertThat(thrown).containsOnlyKeys("failsWhileAwaited", "deadlocks", "exits", "spins");
        assertThat(output).containsKeys("waitsForASlowRank", "staysInTheTestJvm");
        assertThat(thrown.get("failsWhileAwaited")).hasMessageStartingWith("rank 1 of 2: gives up");
        assertThat(thrown.get("deadlocks"))
                .hasMessageStartingWith("deadlock: all ranks wait\nrank 0: recv has waited")
                .hasMessageContainingAll("from rank 0 with tag 7", "called at io.rondo.junit.Samples.awaitRank");
        assertThat(thrown.get("exits")).hasMessageContaining("rank 0 exited with status 3");
        assertThat(thrown.get("spins")).isInstanceOf(TimeoutException.class);
        assertThat(output.get("leavesAMessage")).anyMatch(line -> line.contains("4 bytes from rank 1 with tag 7"));
        assertThat(output.values().stream().flatMap(List::stream))
                .anyMatch(line -> line.matches("\\[0] \tat .*Trouble.spins.*"));
    }

    @Test
    void aProjectMayKeepAutodetectionOff() {
        String key = "junit.jupiter.extensions.autodetection.enabled";
        Properties properties = (Properties) System.getProperties().clone();
        try {
            System.clearProperty(key);
            LauncherFactory.create()
                    .execute(LauncherDiscoveryRequestBuilder.request()
                            .configurationParameter(key, "false")
                            .build());
            assertThat(System.getProperty(key)).isNull();
        } finally {
            System.setProperties(properties);
        }
    }

    private void run(Class<?> sample) {
        Properties properties = (Properties) System.getProperties().clone();
        PrintStream out = System.out;
        PrintStream err = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try {
            System.setProperty("greeting", "hello");
            System.setProperty("rondo.stall.timeout", "0.5");
            System.setOut(new PrintStream(printed));
            System.setErr(System.out);
            TestExecutionListener listener = new TestExecutionListener() {
                @Override
                public void executionFinished(TestIdentifier node, TestExecutionResult result) {
                    String name = node.getDisplayName().replaceAll("\\(.*", "");
                    result.getThrowable().ifPresent(throwable -> thrown.put(name, throwable));
                    output.put(
                            name,
                            printed.toString()
                                    .lines()
                                    .filter(line -> !line.contains("is not a setting"))
                                    .toList());
                    printed.reset();
                }
            };
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(selectClass(sample))
                                    .build(),
                            listener);
        } finally {
            System.setProperties(properties);
            System.setOut(out);
            System.setErr(err);
        }
        assertThat(ProcessHandle.current().children())
                .noneMatch(child -> child.info().commandLine().orElse("").contains("RankRunner"));
    }
}
