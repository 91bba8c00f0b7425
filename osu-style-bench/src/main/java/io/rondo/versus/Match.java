package io.rondo.versus;

import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the command line of {@code rondo versus} asks for. */
final class Match {
    static final Usage USAGE = new Usage(
                    "rondo versus [OPTION]... [BENCHMARK]...",
                    """
                    Runs Rondo and C Open MPI in turns under the same mpirun, and prints a Markdown table of medians.
                    The benchmarks are latency, bw, bibw (the default three), barrier, bcast, allreduce and alltoall.
                    Lists are separated by commas.""",
                    "rondo versus --memory array,direct --sizes 8,64K,4M latency allreduce")
            .option("-np, --ranks LIST", "ranks for the collectives (2)")
            .option("--sizes LIST", "message sizes (8,1K,64K,1M,4M)")
            .option("-m, --message-size [MIN:]MAX", "or a range of sizes, which double")
            .option("--memory LIST", "array, direct (the default), mpi, pinned, device, or pairs like pinned-device")
            .option("--runs N", "runs of each side (3)")
            .option("-i, --iterations N", "timed iterations at each size, on both sides")
            .option("-x, --warmup N", "untimed iterations before them")
            .option("-W, --window-size N", "messages in flight in bw and bibw")
            .option("-b, --buffer-num single|multiple", "one buffer for a window, or one for each message")
            .option("--jit-warmup SECONDS", "the longest that Rondo warms its JIT compiler (10)")
            .option("--peers LIST", "sm, ucx or both (the default): at each size the faster one counts")
            .option("--ucx TLS", "run both libraries over UCX with this UCX_TLS")
            .option("--baseline FILE", "the C program, if it is built already")
            .option("--mpicc PROGRAM", "what builds it otherwise (mpicc)")
            .option("--mpirun PROGRAM", "Open MPI's launcher (mpirun)")
            .option("--mpirun-options WORDS", "more options for every mpirun")
            .option("--timeout SECONDS", "the longest that one run may take (300)");

    private static final List<String> BENCHMARKS =
            List.of("latency", "bw", "bibw", "barrier", "bcast", "allreduce", "alltoall");
    private static final List<String> HOST = List.of("array", "direct", "mpi", "pinned");

    final List<Subject> subjects = new ArrayList<>();
    final List<Side> peers;
    final int runs;
    final Optional<String> ucxTls;
    private final Arguments arguments;

    Match(Arguments arguments) {
        this.arguments = arguments;
        runs = arguments.number("runs", 1, 3);
        ucxTls = arguments.text("ucx");
        peers = list("peers", ucxTls.isPresent() ? "ucx" : "sm,ucx")
                .map(peer -> Arguments.asChoice("peers", peer, List.of(Side.SM, Side.UCX)))
                .toList();
        List<String> names = arguments.operands().isEmpty() ? BENCHMARKS.subList(0, 3) : arguments.operands();
        names.forEach(this::addSubjects);
    }

    /** Rondo's arguments if {@code java}, else the baseline's. */
    List<String> benchmarkArguments(Subject subject, boolean java) {
        List<String> words = new ArrayList<>(List.of("--csv"));
        if (!arguments.has("message-size")) {
            // The baseline reads fewer spellings of a size than we do.
            List<String> sizes = list("sizes", "8,1K,64K,1M,4M")
                    .map(size -> Long.toString(Arguments.asSize("sizes", size)))
                    .toList();
            words.addAll(List.of("--sizes", String.join(",", sizes)));
        }
        List<String> passed = new ArrayList<>(List.of("message-size", "iterations", "warmup"));
        passed.addAll(subject.isRate() ? List.of("window-size", "buffer-num") : List.of());
        passed.addAll(java ? List.of("jit-warmup") : List.of());
        for (String option : passed) {
            arguments.text(option).ifPresent(value -> words.addAll(List.of("--" + option, value)));
        }
        words.addAll(subject.memoryArguments());
        return words;
    }

    String mpirun() {
        return arguments.text("mpirun").orElse("mpirun");
    }

    List<String> launcher(Side side, Subject subject) {
        List<String> words = new ArrayList<>(List.of(mpirun(), "-np", Integer.toString(subject.ranks())));
        words.addAll(side.mpirunOptions(subject, ucxTls));
        arguments.all("mpirun-options").stream()
                .flatMap(options -> Stream.of(options.split("\\s+")))
                .filter(word -> !word.isEmpty())
                .forEach(words::add);
        return words;
    }

    private void addSubjects(String name) {
        String plain = name.replaceFirst("^osu_", "");
        if (!BENCHMARKS.contains(plain)) {
            throw new Refusal("'" + name + "' is not one of " + String.join(", ", BENCHMARKS));
        }
        for (String ranks : list("ranks", "2").toList()) {
            for (String memory : list("memory", "direct").map(Match::memory).toList()) {
                add(new Subject("osu_" + plain, Arguments.asNumber("ranks", ranks, 1), memory));
            }
        }
    }

    private void add(Subject asked) {
        if (asked.isMixed() && !asked.isPairwise()) {
            throw new Refusal(asked.benchmark() + " uses one kind of memory on all ranks, not " + asked.memory());
        }
        Subject subject = asked.isPairwise() ? new Subject(asked.benchmark(), 2, asked.memory()) : asked;
        if (!subjects.contains(subject)) {
            subjects.add(subject);
        }
    }

    private static String memory(String text) {
        if (!text.equals("device") && !HOST.contains(text.replaceFirst("^device-|-device$", ""))) {
            throw Arguments.invalid("memory", text, String.join(", ", HOST) + ", device or a pair like pinned-device");
        }
        return text;
    }

    private Stream<String> list(String option, String otherwise) {
        return Stream.of(arguments.text(option).orElse(otherwise).split(",", -1))
                .map(String::strip);
    }
}
