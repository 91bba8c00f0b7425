package io.rondo.launch;

import io.rondo.diagnostics.ErrorClass;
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
import org.jspecify.annotations.Nullable;

/** The arguments of {@code java}, taken apart so that options and class path entries can be added. */
public final class JavaCommandLine {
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

    /** The JVM's options, each one word. */
    public final List<String> options = new ArrayList<>();

    /** What to run, and its arguments; empty if the words name nothing. */
    public final List<String> program = new ArrayList<>();

    /** Null if the words give none. */
    public @Nullable String classPath;

    private final @Nullable File folder;
    private boolean named;

    /** Takes options that are not java's from among the words. */
    @FunctionalInterface
    public interface OtherOptions {
        /** Returns how many words it has used, from this index on. */
        int take(List<String> words, int index);
    }

    /** Reads java's arguments. The files that they name are in {@code folder}, or without one in the working folder. */
    public JavaCommandLine(List<String> arguments, @Nullable File folder, @Nullable OtherOptions others) {
        this.folder = folder;
        List<String> words = new ArrayList<>(arguments);
        int next = 0;
        while (next < words.size() && !named) {
            int used = others == null ? 0 : others.take(words, next);
            next += used > 0 ? used : take(words, next);
        }
        if (named) {
            program.addAll(words.subList(next, words.size()));
        } else {
            program.clear();
        }
    }

    /** The word after an option. */
    public static String valueOf(List<String> words, int index) {
        if (index + 1 == words.size()) {
            throw ErrorClass.ARG.error("%s needs a value", words.get(index));
        }
        return words.get(index + 1);
    }

    /** Returns how many words it used. */
    private int take(List<String> words, int index) {
        String word = words.get(index);
        if (word.startsWith("@")) {
            words.addAll(index + 1, ArgumentFile.read(file(word.substring(1)).getPath()));
            return 1;
        }
        if (!word.startsWith("-")) {
            if (word.endsWith(".java") && !file(word).exists()) {
                throw ErrorClass.ARG.error("cannot read %s: no such file", word);
            }
            name(word);
            return 1;
        }
        int equals = word.indexOf('=');
        String name = equals < 0 ? word : word.substring(0, equals);
        if (!OPTIONS_WITH_VALUE.contains(name)) {
            options.add(word);
            return 1;
        }
        apply(name, equals < 0 ? valueOf(words, index) : word.substring(equals + 1));
        return equals < 0 ? 2 : 1;
    }

    private void apply(String name, String value) {
        switch (name) {
            case "-jar" -> useJar(value);
            case "-m", "--module" -> name(name, value);
            case "--source" -> program.addAll(List.of(name, value));
            case "-cp", "-classpath", "--class-path", "-Djava.class.path" -> classPath = value;
            default -> options.add((name.equals("-p") ? "--module-path" : name) + "=" + value);
        }
    }

    private void name(String... words) {
        program.addAll(List.of(words));
        named = true;
    }

    private File file(String name) {
        return name.startsWith("/") ? new File(name) : new File(folder, name);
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
        name(mainClass.strip());
    }

    private Attributes manifestOf(String jar) {
        try (JarFile file = new JarFile(file(jar))) {
            Manifest manifest = file.getManifest();
            return manifest == null ? new Attributes() : manifest.getMainAttributes();
        } catch (IOException e) {
            throw ErrorClass.ARG.error(
                    "cannot read the jar %s: %s", jar, file(jar).exists() ? e.getMessage() : "no such file");
        }
    }

    /** The words between spaces. */
    public static List<String> split(String text) {
        List<String> words = new ArrayList<>();
        for (StringTokenizer tokens = new StringTokenizer(text); tokens.hasMoreTokens(); ) {
            words.add(tokens.nextToken());
        }
        return words;
    }
}
