package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.launch.JavaCommandLine;
import io.rondo.launch.ThisJvm;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** {@code rondo run}. */
final class RunCommand implements Command {
    /** How java's options begin. Checking here saves the user one complaint from each rank. */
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
            "--finalization",
            "--module-path=",
            "--upgrade-module-path=",
            "--add-",
            "--limit-modules=",
            "--patch-module=");

    @Override
    public String word() {
        return "run";
    }

    @Override
    public String summary() {
        return "run a Java program as several ranks on this host";
    }

    @Override
    public String help() {
        return """
                Usage: rondo run -np N [-x NAME=VALUE]... [JAVA OPTION]... CLASS|FILE.java|-jar FILE [ARGUMENT]...

                Runs a program as N ranks, with the library and JCuda added to its class path. Rank 0 gets the
                standard input. If a rank fails, all are stopped and its exit status becomes the job's.

                """ + LaunchOptions.HELP + """
                  --rank-option RANKS=OPTION
                                 give a Java option to some ranks only, as in 0=-Xmx8g or 1,4-7=-ea; may be repeated

                Example:
                  rondo run -np 4 -x RONDO_STATS=1 -Xmx2g -cp classes org.example.Solver input.dat
                """;
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        LaunchOptions launch = new LaunchOptions();
        List<RankOption> rankOptions = new ArrayList<>();
        List<String> words = JavaCommandLine.split(System.getenv().getOrDefault("RONDO_JAVA_OPTIONS", ""));
        words.addAll(arguments);
        JavaCommandLine java = new JavaCommandLine(words, null, new JavaCommandLine.OtherOptions() {
            @Override
            public int take(List<String> all, int index) {
                if (!all.get(index).equals("--rank-option")) {
                    return launch.take(all, index);
                }
                rankOptions.add(RankOption.parse(JavaCommandLine.valueOf(all, index)));
                return 2;
            }
        });
        for (String option : java.options) {
            requireKnown(option);
        }
        if (java.program.isEmpty()) {
            throw ErrorClass.ARG.error("run needs a program: a class, a .java file or -jar FILE");
        }
        if (!launch.startsRanks()) {
            throw ErrorClass.ARG.error("run needs -np N, the number of ranks, before the program");
        }
        for (RankOption each : rankOptions) {
            requireKnown(each.option());
            if (each.ranks().length() > launch.ranks()) {
                throw ErrorClass.ARG.error(
                        "--rank-option names rank %d, but the last rank is %d",
                        each.ranks().length() - 1, launch.ranks() - 1);
            }
        }
        ClassArchive archive = rankOptions.isEmpty() && isPlain(java, launch) ? ClassArchive.locate() : null;
        int status = launch.launch(
                commandLines(java, archive == null ? List.of() : archive.options(), rankOptions, launch.ranks()));
        if (archive != null && status == 0) {
            archive.makeIfMissing();
        } else if (status != 0) {
            MpjAdvice.giveIfDue(java, classPathOf(java), launch.ranks());
        }
        return status;
    }

    private static String classPathOf(JavaCommandLine java) {
        return java.classPath != null ? java.classPath : System.getenv().getOrDefault("CLASSPATH", ".");
    }

    /** A rank's own options come last, so that they win. */
    private static List<List<String>> commandLines(
            JavaCommandLine java, List<String> archiveOptions, List<RankOption> rankOptions, int ranks) {
        // Where there is no driver, ranks would race to unpack natives that cannot load.
        String classPath =
                Installation.classPathAround(List.of(classPathOf(java)), new File("/dev/nvidiactl").exists());
        List<List<String>> byRank = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            List<String> words = new ArrayList<>(List.of(ThisJvm.java(), ThisJvm.NATIVE_ACCESS));
            words.addAll(archiveOptions);
            words.addAll(java.options);
            for (RankOption each : rankOptions) {
                if (each.ranks().get(rank)) {
                    words.add(each.option());
                }
            }
            words.addAll(List.of("-cp", classPath));
            words.addAll(java.program);
            byRank.add(words);
        }
        return byRank;
    }

    /** Whether the JVM runs with its defaults, or as good as. Many options make it refuse a {@link ClassArchive}, some fatally. */
    private static boolean isPlain(JavaCommandLine java, LaunchOptions launch) {
        for (String variable : ThisJvm.OPTION_VARIABLES) {
            if (launch.ranksHave(variable)) {
                return false;
            }
        }
        for (String option : java.options) {
            if (!option.equals("-ea") && !option.startsWith("-Drondo.")) {
                return false;
            }
        }
        return true;
    }

    private static void requireKnown(String option) {
        for (String prefix : OPTION_PREFIXES) {
            if (option.startsWith(prefix)) {
                return;
            }
        }
        throw ErrorClass.ARG.error("%s is an option of neither rondo run nor java; see rondo run --help", option);
    }
}
