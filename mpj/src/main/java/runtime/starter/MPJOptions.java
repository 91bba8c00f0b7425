package runtime.starter;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.launch.JavaCommandLine;
import io.rondo.launch.ThisJvm;
import java.io.File;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Turns MPJ Express's command line into one for each rank. */
final class MPJOptions {
    static final String HELP = """
            Usage: mpjrun.sh [OPTION]... [JAVA OPTION]... CLASS|[-jar] FILE.jar [OPTION|ARGUMENT]...

            Runs a program written for MPJ Express as several ranks on this host. Its main gets the rank, the number
            of ranks and "smpdev" before its own arguments. If a rank fails, all are stopped and its exit status
            becomes the job's.

              -np N        start N ranks; by default one for each core
              -cp PATH     the class path, beside the working directory (also -classpath)
              -wdir DIR    the working directory
              -psl BYTES   sends of up to this size do not wait for their receive
              -debug PORT  rank i waits for a debugger on port PORT + 2 i of the loopback interface

            MPJ Express's other options are accepted and ignored. For several nodes, see docs/mpj-express.md.

            Example:
              mpjrun.sh -np 4 -Xmx2g -cp classes Main input.dat
            """;

    private static final String NO_DAEMONS = "there are no daemons, so all ranks run on this host; for several, use"
            + " mpirun or srun with: java -cp $MPJ_HOME/lib/mpj.jar:. mpi.MPJMain CLASS";

    /** The core's own limit, which -psl only ever raises. */
    private static final int DEFAULT_UNWAITED_BYTES = 256 << 10;

    private static final int HIGHEST_PORT = 65535;

    /** What to tell the user about options that have no effect. */
    final Set<String> notices = new LinkedHashSet<>();

    private final List<String> javaOptions = new ArrayList<>();
    private final List<String> classPath = new ArrayList<>();
    private final List<String> javaWords = new ArrayList<>();
    private File directory = new File(".");
    private int ranks = Runtime.getRuntime().availableProcessors();
    private int debugPort;

    /** Options count after the program's name too. Other words with a dash are java's before it, and the program's after. */
    MPJOptions(List<String> words) {
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (!takeOption(word, rest)) {
                javaWords.add(word);
            }
        }
    }

    List<ProcessBuilder> commands() {
        if (!directory.isDirectory()) {
            throw ErrorClass.ARG.error("-wdir is %s, which is no directory", directory);
        }
        JavaCommandLine java = new JavaCommandLine(javaWords, directory, MPJOptions::spellJarForJava);
        if (java.program.isEmpty()) {
            throw ErrorClass.ARG.error("no class or jar to run is given; see mpjrun.sh -help");
        }
        // Ours leads, so that it wins over a copy of MPJ Express that the program still names or bundles.
        Set<String> path = new LinkedHashSet<>(List.of(ThisJvm.locationOf(MPJOptions.class)));
        if (java.classPath != null) {
            path.add(java.classPath);
        }
        path.addAll(classPath);
        path.add(".");
        // A build tool has the program and its libraries on the launcher's own class path.
        for (String entry : ThisJvm.classPath(Thread.currentThread().getContextClassLoader())) {
            path.add(new File(entry).getAbsolutePath());
        }
        List<ProcessBuilder> commands = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            List<String> command = new ArrayList<>(List.of(ThisJvm.java(), ThisJvm.NATIVE_ACCESS));
            command.addAll(javaOptions);
            command.addAll(java.options);
            if (debugPort > 0) {
                command.add("-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:" + (debugPort + 2 * rank));
            }
            command.addAll(List.of("-cp", String.join(File.pathSeparator, path), "mpi.MPJMain"));
            command.addAll(java.program);
            commands.add(new ProcessBuilder(command).directory(directory));
        }
        commands.get(0).redirectInput(Redirect.INHERIT);
        return commands;
    }

    private boolean takeOption(String word, Iterator<String> rest) {
        switch (word) {
            case "-np" -> ranks = numberOf(word, rest, 1, Bootstraps.MAX_LOCAL_RANKS);
            case "-cp", "-classpath" -> classPath.add(valueOf(word, rest));
            case "-wdir" -> directory = new File(valueOf(word, rest));
            case "-debug" -> debugPort = numberOf(word, rest, 1, HIGHEST_PORT);
            case "-psl" -> {
                long limit = Math.max(numberOf(word, rest, 0, Integer.MAX_VALUE) + 1L, DEFAULT_UNWAITED_BYTES);
                javaOptions.add("-Drondo.rndv.buffer.limit=" + limit);
            }
            case "-dev" -> {
                String device = valueOf(word, rest);
                if (List.of("niodev", "hybdev", "mxdev", "native").contains(device)) {
                    notices.add(NO_DAEMONS);
                } else if (!device.equals("multicore") && !device.equals("smpdev")) {
                    throw ErrorClass.ARG.error(
                            "-dev is \"%s\"; expected multicore, niodev, hybdev, mxdev or native", device);
                }
            }
            case "-machinesfile", "-dport", "-mpjport", "-sport", "-headnodeip" -> {
                valueOf(word, rest);
                notices.add(NO_DAEMONS);
            }
            case "-src", "-localloader" -> notices.add(NO_DAEMONS);
            case "-profile" -> notices.add("-profile has no effect; give -XX:StartFlightRecording before the class");
            default -> {
                return false;
            }
        }
        return true;
    }

    private static String valueOf(String option, Iterator<String> rest) {
        if (!rest.hasNext()) {
            throw ErrorClass.ARG.error("%s needs a value", option);
        }
        return rest.next();
    }

    /** A script saved on Windows leaves a carriage return on its last word. */
    private static int numberOf(String option, Iterator<String> rest, int least, int most) {
        String text = valueOf(option, rest).strip();
        try {
            int number = Integer.parseInt(text);
            if (number >= least && number <= most) {
                return number;
            }
        } catch (NumberFormatException e) {
            // Reported below, like a number out of range.
        }
        throw ErrorClass.ARG.error("%s is \"%s\"; expected a number from %d to %d", option, text, least, most);
    }

    /** A jar needs no -jar before it, and is looked for here before it is in the ranks' working directory. */
    private static int spellJarForJava(List<String> words, int index) {
        if (words.get(index).endsWith(".jar") && !words.get(index).startsWith("-")) {
            words.add(index, "-jar");
        }
        if (words.get(index).equals("-jar")) {
            File jar = new File(JavaCommandLine.valueOf(words, index));
            words.set(index + 1, jar.exists() ? jar.getAbsolutePath() : jar.getPath());
        }
        return 0;
    }
}
