package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.launch.ThisJvm;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Turns what follows {@code rondo run} into a java command whose class path holds the library. */
final class JavaCommandLine {
    private static final Set<String> OPTIONS_WITH_VALUE = Set.of(
            "-cp",
            "-classpath",
            "--class-path",
            "-Djava.class.path",
            "-jar",
            "-m",
            "--module",
            "-p",
            "--module-path",
            "--upgrade-module-path",
            "--add-modules",
            "--limit-modules",
            "--add-reads",
            "--add-exports",
            "--add-opens",
            "--patch-module",
            "--enable-native-access",
            "--source");

    /** How java's other options begin. Checking here saves the user one complaint from each rank. */
    private static final List<String> OPTION_PREFIXES = List.of(
            "-D",
            "-X",
            "-ea",
            "-da",
            "-esa",
            "-dsa",
            "-enable",
            "-disable",
            "-agent",
            "-javaagent:",
            "-verbose",
            "-server",
            "-client",
            "-showversion",
            "-noverify",
            "--show-",
            "--enable-",
            "--disable-",
            "--illegal-",
            "--sun-misc-",
            "--finalization");

    private final List<String> options = new ArrayList<>();
    private final List<String> program = new ArrayList<>();
    private String classPath = System.getenv().getOrDefault("CLASSPATH", ".");

    /** Launch options may stand anywhere before the program, and are handed to {@code launch}. */
    JavaCommandLine(List<String> arguments, LaunchOptions launch) {
        List<String> words = new ArrayList<>(split(System.getenv().getOrDefault("RONDO_JAVA_OPTIONS", "")));
        words.addAll(arguments);
        int next = 0;
        while (next < words.size() && program.isEmpty()) {
            next += launch.take(words, next) ? 2 : take(words, next);
        }
        if (program.isEmpty()) {
            throw ErrorClass.ARG.error("run needs a program: a class, a .java file or -jar FILE");
        }
        program.addAll(words.subList(next, words.size()));
    }

    /** Whether the JVM runs with its defaults, or as good as. Many options make it refuse a {@link ClassArchive}, some fatally. */
    boolean isPlain(LaunchOptions launch) {
        for (String variable : ThisJvm.OPTION_VARIABLES) {
            if (launch.ranksHave(variable)) {
                return false;
            }
        }
        for (String option : options) {
            if (!option.equals("-ea") && !option.startsWith("-Drondo.")) {
                return false;
            }
        }
        return true;
    }

    List<String> words(List<String> moreOptions) {
        List<String> words = new ArrayList<>(List.of(ThisJvm.java(), ThisJvm.NATIVE_ACCESS));
        words.addAll(moreOptions);
        words.addAll(options);
        // Where there is no driver, ranks would race to unpack natives that cannot load.
        boolean hasDriver = new File("/dev/nvidiactl").exists();
        words.addAll(List.of("-cp", Installation.classPathAround(List.of(classPath), hasDriver)));
        words.addAll(program);
        return words;
    }

    /** Returns how many words it used. */
    private int take(List<String> words, int index) {
        String word = words.get(index);
        if (word.startsWith("@")) {
            words.addAll(index + 1, ArgumentFile.read(word.substring(1)));
            return 1;
        }
        if (!word.startsWith("-")) {
            if (word.endsWith(".java") && !new File(word).exists()) {
                throw ErrorClass.ARG.error("cannot read %s: no such file", word);
            }
            program.add(word);
            return 1;
        }
        int equals = word.indexOf('=');
        String name = equals < 0 ? word : word.substring(0, equals);
        if (!OPTIONS_WITH_VALUE.contains(name)) {
            options.add(known(word));
            return 1;
        }
        apply(name, equals < 0 ? LaunchOptions.valueOf(words, index) : word.substring(equals + 1));
        return equals < 0 ? 2 : 1;
    }

    private void apply(String name, String value) {
        switch (name) {
            case "-jar" -> useJar(value);
            case "-m", "--module" -> program.addAll(List.of(name, value));
            case "-cp", "-classpath", "--class-path", "-Djava.class.path" -> classPath = value;
            default -> options.addAll(List.of(name, value));
        }
    }

    private static String known(String option) {
        for (String prefix : OPTION_PREFIXES) {
            if (option.startsWith(prefix)) {
                return option;
            }
        }
        throw ErrorClass.ARG.error("%s is an option of neither rondo run nor java; see rondo run --help", option);
    }

    /** java ignores the class path beside -jar, so the jar goes on the class path and its manifest is read here. */
    private void useJar(String jar) {
        Attributes manifest = manifestOf(jar);
        String mainClass = manifest.getValue(Attributes.Name.MAIN_CLASS);
        if (mainClass == null) {
            throw ErrorClass.ARG.error("%s names no Main-Class; use -cp %s and the name of the class", jar, jar);
        }
        for (String access : List.of("Add-Opens", "Add-Exports")) {
            String packages = manifest.getValue(access);
            for (String name : split(packages == null ? "" : packages)) {
                options.add("--" + access.toLowerCase(Locale.ROOT) + "=" + name + "=ALL-UNNAMED");
            }
        }
        classPath = jar;
        program.add(mainClass.strip());
    }

    private static Attributes manifestOf(String jar) {
        try (JarFile file = new JarFile(jar)) {
            Manifest manifest = file.getManifest();
            return manifest == null ? new Attributes() : manifest.getMainAttributes();
        } catch (IOException e) {
            throw ErrorClass.ARG.error(
                    "cannot read the jar %s: %s", jar, new File(jar).exists() ? e.getMessage() : "no such file");
        }
    }

    private static List<String> split(String text) {
        List<String> words = new ArrayList<>();
        for (StringTokenizer tokens = new StringTokenizer(text); tokens.hasMoreTokens(); ) {
            words.add(tokens.nextToken());
        }
        return words;
    }
}
