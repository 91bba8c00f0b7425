package io.rondo.junit;

import java.io.Serializable;
import java.util.Map;

/** What the test JVM tells all ranks. Tests and classes go by JUnit's unique ids. */
sealed interface RankCommand extends Serializable {
    /** The first command, which needs no answer. */
    record Setup(String testClass, Map<String, String> properties, Map<String, String> configuration)
            implements RankCommand {}

    /** Runs a test, after the {@code @BeforeAll} methods of any class around it that the rank is not in yet. */
    record Run(String test) implements RankCommand {}

    /** Looks for what the last test has left behind. */
    record Check() implements RankCommand {}

    /** Runs the {@code @AfterAll} methods of a class, if the rank is in it. */
    record Leave(String container) implements RankCommand {}

    /** Finalizes and exits. */
    record Exit() implements RankCommand {}
}
