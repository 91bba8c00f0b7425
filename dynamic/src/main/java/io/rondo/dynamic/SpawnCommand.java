package io.rondo.dynamic;

import io.rondo.bootstrap.Application;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.launch.JavaCommandLine;
import io.rondo.launch.ThisJvm;
import java.io.File;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One command of a spawn as the program gave it, and how it becomes a process that finds the library. */
public record SpawnCommand(String command, List<String> arguments, int count, Map<String, String> hints) {
    /** Finds the program, and applies the hints. {@code inherited} are variables that the hints may override. */
    Application resolve(Map<String, String> inherited) {
        File folder = new File(hints.getOrDefault("wdir", "")).getAbsoluteFile();
        if (!folder.isDirectory() && !hints.containsKey("host") && !hints.containsKey("hostfile")) {
            throw ErrorClass.SPAWN.error("wdir is \"%s\", which is no folder", hints.get("wdir"));
        }
        Map<String, String> variables = new HashMap<>(inherited);
        for (String line : hints.getOrDefault("env", "").lines().toList()) {
            int equals = line.indexOf('=');
            if (equals > 0) {
                variables.put(line.substring(0, equals), line.substring(equals + 1));
            } else if (!line.isBlank()) {
                throw ErrorClass.SPAWN.error("env has the line \"%s\"; expected NAME=VALUE", line);
            }
        }
        String usual = variables.getOrDefault("CLASSPATH", System.getenv().getOrDefault("CLASSPATH", "."));
        List<String> words = new ArrayList<>(List.of(command.equals("java") ? ThisJvm.java() : findProgram(folder)));
        if (new File(command).getName().equals("java")) {
            JavaCommandLine java = new JavaCommandLine(arguments, folder, null);
            if (java.program.isEmpty()) {
                throw ErrorClass.SPAWN.error("java needs a program: a class, a .java file or -jar FILE");
            }
            words.addAll(List.of("-cp", classPath(java.classPath, usual), ThisJvm.NATIVE_ACCESS));
            words.addAll(java.options);
            words.addAll(java.program);
        } else {
            variables.put("CLASSPATH", classPath(null, usual)); // For a script that runs java.
            words.addAll(arguments);
        }
        String hostFile = hints.containsKey("hostfile") ? new File(hints.get("hostfile")).getAbsolutePath() : "";
        return new Application(words, count, folder.getPath(), variables, hints.getOrDefault("host", ""), hostFile);
    }

    /** The library leads, so that it wins over another package {@code mpi}. */
    private static String classPath(@Nullable String given, String usual) {
        Set<String> entries = new LinkedHashSet<>();
        CodeSource library = SpawnCommand.class.getProtectionDomain().getCodeSource();
        try {
            if (library != null && library.getLocation().getProtocol().equals("file")) {
                entries.add(new File(library.getLocation().toURI()).getPath());
            }
        } catch (URISyntaxException e) {
            throw ErrorClass.SPAWN.error("cannot tell where the library is: %s", e);
        }
        if (given != null) {
            entries.add(given);
        }
        for (String own : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
            entries.add(new File(own).getAbsolutePath());
        }
        entries.add(usual);
        return String.join(File.pathSeparator, entries);
    }

    private String findProgram(File folder) {
        List<String> places = new ArrayList<>();
        if (command.startsWith("/")) {
            places.add("/");
        }
        if (hints.containsKey("path")) {
            places.addAll(List.of(hints.get("path").split(":", -1)));
        }
        if (!command.contains("/")) {
            places.addAll(List.of(System.getenv().getOrDefault("PATH", "").split(":", -1)));
        }
        places.addAll(List.of(folder.getPath(), "."));
        for (String place : places) {
            File program = new File(new File(place).getAbsoluteFile(), command);
            if (program.isFile() && program.canExecute()) {
                return program.getPath();
            }
        }
        throw ErrorClass.SPAWN.error(
                "there is no executable file \"%s\"; to start a class, spawn \"java\" with its name as an argument",
                command);
    }
}
