package io.rondo.launch;

import io.rondo.diagnostics.ErrorClass;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
        if (ThisJvm.class.getModule().isNamed()) {
            command.add("--enable-native-access=" + ThisJvm.class.getModule().getName());
        }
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

    /** What a loader and this JVM load classes from. A build tool may keep a program's classes out of the JVM's own path. */
    public static Set<String> classPath(@Nullable ClassLoader loader) {
        Set<String> path = new LinkedHashSet<>();
        for (ClassLoader each = loader; each != null; each = each.getParent()) {
            if (each instanceof URLClassLoader urls) {
                List.of(urls.getURLs()).forEach(url -> path.add(fileOf(url)));
            }
        }
        path.addAll(List.of(System.getProperty("java.class.path", "").split(File.pathSeparator)));
        path.remove("");
        return path;
    }

    /** The jar or folder that a class was loaded from; empty if there is none. */
    public static String locationOf(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        return source == null ? "" : fileOf(source.getLocation());
    }

    /** The words that run this JVM's program again. No property has its arguments apart, and Init may not be given them. */
    static List<String> program() {
        String typed;
        try {
            Charset charset = Charset.forName(System.getProperty("native.encoding"));
            typed = new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), charset);
        } catch (IOException e) {
            throw ErrorClass.OTHER.error("cannot read this process's command line: %s", e);
        }
        List<String> all = List.of(typed.split("\0", -1));
        JavaCommandLine java = new JavaCommandLine(all.subList(1, all.size() - 1), null, null);
        if (java.program.isEmpty() || !new File(all.get(0)).getName().startsWith("java")) {
            throw ErrorClass.OTHER.error("only a process that java started can be copied, and this is %s", all.get(0));
        }
        // A jar's manifest may open packages, which the JVM does not count among its options.
        List<String> words = new ArrayList<>(java.options);
        words.removeIf(option -> !option.startsWith("--add-"));
        words.addAll(List.of("-cp", System.getProperty("java.class.path")));
        words.addAll(java.program);
        return words;
    }

    static boolean isDebugged() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .anyMatch(option -> option.startsWith("-agentlib:jdwp") || option.startsWith("-Xrunjdwp"));
    }

    private static String fileOf(URL url) {
        try {
            return url.getProtocol().equals("file") ? Path.of(url.toURI()).toString() : "";
        } catch (URISyntaxException unescaped) {
            return url.getPath();
        }
    }
}
