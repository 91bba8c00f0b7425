package io.rondo.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rondo.launch.JavaCommandLine;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Says what to type, once {@code rondo run} has failed to run a program that was written for MPJ Express. */
final class MpjAdvice {
    private static final Pattern SOURCE_CALL = Pattern.compile("\\.\\s*(Rank|Size)\\s*\\(");
    private static final Pattern PACKAGE = Pattern.compile("(?m)^\\s*package\\s+([\\w.]+)\\s*;");

    // A string in a class file has the tag 1 and two bytes of length before it.
    private static final Pattern CLASS_CALL = Pattern.compile("\\x01\\x00\\x04(Rank|Size)");
    private static final Pattern NAME = Pattern.compile("(?s)\\x01\\x00(.)(?=([\\w/$]+))");

    /** How many of the classes that the main class leads to are searched. */
    private static final int MOST_CLASSES = 200;

    private MpjAdvice() {}

    static void giveIfDue(JavaCommandLine java, String classPath, int ranks) {
        String program = java.program.get(0);
        List<String> run =
                new ArrayList<>(List.of(Installation.file("bin/mpjrun.sh").getPath(), "-np", Integer.toString(ranks)));
        run.addAll(java.options);
        String compile = "";
        try {
            if (program.endsWith(".java")) {
                String source = Files.readString(new File(program).toPath(), ISO_8859_1);
                if (!source.contains("COMM_WORLD")
                        || !SOURCE_CALL.matcher(source).find()) {
                    return;
                }
                String path = Installation.file("lib/mpj.jar") + File.pathSeparator + classPath;
                compile = commandOf(List.of("javac", "-cp", path, "-d", ".", program)) + " && ";
                Matcher home = PACKAGE.matcher(source);
                program = (home.find() ? home.group(1) + "." : "")
                        + new File(program).getName().replace(".java", "");
            } else if (!usesMpj(program, classPath)) {
                return;
            }
        } catch (IOException e) {
            return; // Java has said what is wrong with the files.
        }
        run.addAll(List.of("-cp", classPath, program));
        run.addAll(java.program.subList(1, java.program.size()));
        System.err.println(
                "rondo: this program is written for MPJ Express; run it with:\n  " + compile + commandOf(run));
    }

    private static boolean usesMpj(String mainClass, String classPath) throws IOException {
        List<URL> places = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            places.add(new File(entry).toURI().toURL());
        }
        List<String> classes = new ArrayList<>(List.of(mainClass.replace('.', '/')));
        try (URLClassLoader own = new URLClassLoader(places.toArray(new URL[0]), null)) {
            for (int next = 0; next < Math.min(classes.size(), MOST_CLASSES); next++) {
                String text;
                try (InputStream in = own.getResourceAsStream(classes.get(next) + ".class")) {
                    text = in == null ? "" : new String(in.readAllBytes(), ISO_8859_1);
                }
                if (text.contains("mpi/Intracomm") && CLASS_CALL.matcher(text).find()) {
                    return true;
                }
                for (Matcher string = NAME.matcher(text); string.find(); ) {
                    String name = string.group(2);
                    name = name.substring(
                            0, Math.min(name.length(), string.group(1).charAt(0)));
                    if (!name.startsWith("mpi/")
                            && !classes.contains(name)
                            && own.findResource(name + ".class") != null) {
                        classes.add(name);
                    }
                }
            }
        }
        return false;
    }

    /** The words as a shell must be given them. */
    private static String commandOf(List<String> words) {
        return words.stream()
                .map(word -> word.matches("[\\w./:=+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }
}
