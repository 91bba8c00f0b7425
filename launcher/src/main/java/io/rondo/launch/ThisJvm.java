package io.rondo.launch;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Makes commands for more JVMs like this one. */
public final class ThisJvm {
    public static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    /** Variables from which a JVM takes options. */
    public static final List<String> OPTION_VARIABLES =
            List.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS");

    /** How the options begin that attach a debugger or profiler, or claim a port or a file, and so suit one JVM only. */
    private static final List<String> NOT_COPIED = List.of(
            "-agentlib:",
            "-agentpath:",
            "-javaagent:",
            "-Xrun",
            "-Xdebug",
            "-Xnoagent",
            "-XX:StartFlightRecording",
            "-XX:FlightRecorderOptions",
            "-XX:ArchiveClassesAtExit",
            "-Xloggc:",
            "-Dcom.sun.management.",
            "-Drondo.np=");

    private ThisJvm() {}

    /** The java that runs this JVM. */
    public static String java() {
        return new File(System.getProperty("java.home"), "bin/java").getPath();
    }

    /** The same java with the same options, less debuggers and profilers, then these words: class path, class, arguments. */
    public static ProcessBuilder command(List<String> words) {
        List<String> command = new ArrayList<>(List.of(java(), NATIVE_ACCESS));
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (NOT_COPIED.stream().noneMatch(option::startsWith)) {
                command.add(option);
            }
        }
        command.addAll(words);
        ProcessBuilder builder = new ProcessBuilder(command);
        // What these held is among the options above.
        builder.environment().keySet().removeAll(OPTION_VARIABLES);
        return builder;
    }
}
