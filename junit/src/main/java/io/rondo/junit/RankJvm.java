package io.rondo.junit;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.launch.ThisJvm;
import io.rondo.progress.ProgressSettings;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.launcher.Launcher;
import org.opentest4j.TestAbortedException;

/** Makes a rank's JVM like the test JVM, of which build tools and IDEs set up much without the command line. */
final class RankJvm {
    /** The system property that names a rank to wait for a debugger. */
    private static final String DEBUGGED_RANK = "mpi.junit.debug";

    private static final String STALL_SECONDS = "10";
    private static final String RANDOM_SEED = "junit.jupiter.execution.order.random.seed";

    /** JUnit's settings that matter on a rank. A build tool may pass them in a way that cannot be listed. */
    private static final List<String> CONFIGURATION = List.of(
            ExtensionActivator.AUTODETECTION,
            RANDOM_SEED,
            "junit.jupiter.conditions.deactivate",
            "junit.jupiter.tempdir.cleanup.mode.default",
            "junit.jupiter.testclass.order.default",
            "junit.jupiter.testinstance.lifecycle.default",
            "junit.jupiter.testmethod.order.default");

    private RankJvm() {}

    static ProcessBuilder command(ExtensionContext testClass, int rank, Path socket) {
        List<String> words = new ArrayList<>();
        if (testClass.getRequiredTestClass().desiredAssertionStatus()) {
            words.add("-ea");
        }
        // Unlike other agents, JaCoCo's lets many JVMs add to one file.
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("-javaagent:[^=]*jacoco[^=/]*(=.*)?"))
                .forEach(words::add);
        if (Integer.valueOf(rank).equals(Integer.getInteger(DEBUGGED_RANK))) {
            words.add("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:5005");
        }
        words.addAll(List.of("-cp", classPath(testClass), RankRunner.class.getName(), socket.toString()));
        return ThisJvm.command(words);
    }

    static RankCommand.Setup setup(ExtensionContext testClass) {
        Map<String, String> properties = new HashMap<>();
        System.getProperties().stringPropertyNames().forEach(key -> properties.put(key, System.getProperty(key, "")));
        properties.keySet().removeAll(List.of("java.class.path", "sun.java.command", Bootstraps.NP.property()));
        if (System.getenv(ProgressSettings.STALL_TIMEOUT.variable()) == null) {
            properties.putIfAbsent(ProgressSettings.STALL_TIMEOUT.property(), STALL_SECONDS);
        }

        Map<String, String> configuration = new HashMap<>();
        CONFIGURATION.forEach(
                key -> testClass.getConfigurationParameter(key).ifPresent(value -> configuration.put(key, value)));
        // The ranks must go through the class together.
        configuration.putIfAbsent(RANDOM_SEED, "0");
        configuration.put("junit.jupiter.execution.parallel.enabled", "false");
        return new RankCommand.Setup(testClass.getRequiredTestClass().getName(), properties, configuration);
    }

    /** A module path is among the JVM's options, and takes precedence. */
    private static String classPath(ExtensionContext testClass) {
        Set<String> path = ThisJvm.classPath(testClass.getRequiredTestClass().getClassLoader());
        // Tools bring some of JUnit's jars themselves, and Surefire then leaves them out of the property.
        for (Class<?> type : List.of(
                testClass.getClass(), Launcher.class, TestEngine.class, Testable.class, TestAbortedException.class)) {
            path.add(ThisJvm.locationOf(type));
        }
        path.remove("");
        return String.join(File.pathSeparator, path);
    }
}
