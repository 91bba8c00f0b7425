package io.rondo.versus;

import io.rondo.bench.SizeRange;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the command line of {@code rondo versus} asks for. */
final class Match {
    static final Usage USAGE = new Usage(
                    "rondo versus [OPTION]... [BENCHMARK]...",
                    """
                    Runs Rondo and C Open MPI in turns under the same mpirun, and prints a Markdown table of medians.
                    The benchmarks are latency, bw, bibw (the default three), barrier, bcast, allreduce and alltoall;
                    vector, a strided type against packing by hand; and Rondo's costs: startup, warmup and footprint.
                    Lists are separated by commas.""",
                    "rondo versus --memory array,direct --sizes 8,64K,4M latency allreduce")
            .option("-np, --ranks LIST", "ranks for the collectives and startup (2), and for footprint (16)")
            .option("--sizes LIST", "message sizes (8,1K,64K,1M,4M)")
            .option("-m, --message-size [MIN:]MAX", "or a range of sizes, which double; dips are then listed")
            .option("--memory LIST", "array, direct (the default), mpi, pinned, device, or pairs like pinned-device")
            .option("--runs N", "runs of each side at each size (7)")
            .option("--millis N", "about how long a run of the fastest side lasts (20)")
            .option("-i, --iterations N", "or the timed iterations of a run")
            .option("-x, --warmup N", "untimed iterations before them (a tenth as many)")
            .option("-W, --window-size N", "messages in flight in bw and bibw (64)")
            .option("-b, --buffer-num single|multiple", "one buffer for a window, or one for each message")
            .option("--jit-warmup SECONDS", "the longest that Rondo warms its JIT compiler (4)")
            .option("--peers LIST", "sm and ucx, of which the faster counts; bare; hand (all that apply)")
            .option("--ucx TLS", "run both libraries over UCX with this UCX_TLS")
            .option("--baseline FILE", "the C program, if it is built already")
            .option("--mpicc PROGRAM", "what builds it otherwise (mpicc)")
            .option("--mpirun PROGRAM", "Open MPI's launcher (mpirun)")
            .option("--mpirun-options WORDS", "more options for every mpirun, such as -x RONDO_GPU_DELEGATE=0")
            .option("--timeout SECONDS", "the longest that one run may take (300)");

    private static final List<String> BENCHMARKS =
            List.of("latency", "bw", "bibw", "barrier", "bcast", "allreduce", "alltoall", "vector");
    private static final List<String> COSTS = List.of("startup", "warmup", "footprint");
    private static final List<String> HOST = List.of("array", "direct", "mpi", "pinned");
    private static final int UNSET = -1;

    final List<Subject> subjects = new ArrayList<>();
    /** Those among the operands that need no peer. */
    final List<Subject> costs = new ArrayList<>();

    final int runs;
    final int millis;
    final int window;
    final int limitSeconds;
    final Optional<String> ucxTls;
    private final List<Side> peers;
    private final List<Long> sizes;
    private final int iterations;
    private final int skipped;
    private final Arguments arguments;

    Match(Arguments arguments) {
        this.arguments = arguments;
        runs = arguments.number("runs", 1, 7);
        millis = arguments.number("millis", 1, 20);
        window = arguments.number("window-size", 1, 64);
        limitSeconds = arguments.number("timeout", 1, 300);
        iterations = arguments.number("iterations", 1, UNSET);
        skipped = arguments.number("warmup", 0, UNSET);
        ucxTls = arguments.text("ucx");
        peers = list("peers", ucxTls.isPresent() ? "ucx,hand" : "sm,ucx,bare,hand")
                .map(peer -> Arguments.asChoice("peers", peer, Side.PEERS))
                .toList();
        sizes = arguments
                .text("message-size")
                .map(range -> new SizeRange(1, 4 << 20).changedTo(range).sizes(2, 0))
                .orElse(list("sizes", "8,1K,64K,1M,4M")
                        .map(size -> Arguments.asSize("sizes", size))
                        .toList());
        if (Collections.max(sizes) > Integer.MAX_VALUE) {
            throw new Refusal("the largest size must be below 2G");
        }
        List<String> names = arguments.operands().isEmpty() ? BENCHMARKS.subList(0, 3) : arguments.operands();
        names.forEach(this::addSubjects);
    }

    List<Side> peersOf(Subject subject) {
        return peers.stream().filter(peer -> peer.runs(subject)).toList();
    }

    /** In whole elements. */
    List<Long> sizesOf(Subject subject) {
        int unit = subject.isStrided() ? Double.BYTES : subject.benchmark().equals("osu_allreduce") ? Float.BYTES : 1;
        return subject.benchmark().equals("osu_barrier")
                ? List.of(0L)
                : sizes.stream()
                        .map(size -> unit == 1 ? size : Math.max(unit, size - size % unit))
                        .distinct()
                        .toList();
    }

    /** Empty if they are to be found by trial. */
    Optional<Integer> iterations() {
        return Optional.of(iterations).filter(count -> count != UNSET);
    }

    int skippedBefore(int timed) {
        return skipped != UNSET ? skipped : timed / 10 + 1;
    }

    /** What follows the program: Rondo's and the baseline take the same. */
    List<String> programArguments(Turn turn) {
        Subject subject = turn.subject();
        List<String> list = sizesOf(subject).stream().map(String::valueOf).toList();
        List<String> words = new ArrayList<>(List.of(turn.side().loop(subject), "--sizes", String.join(",", list)));
        if (turn.side().isJava()) {
            // The trials that find the iterations go on warming it.
            words.addAll(List.of("--jit-warmup", arguments.text("jit-warmup").orElse("4")));
        }
        for (String option : subject.isRate() ? List.of("window-size", "buffer-num") : List.<String>of()) {
            arguments.text(option).ifPresent(value -> words.addAll(List.of("--" + option, value)));
        }
        words.addAll(turn.side().isJava() ? List.of() : List.of("--orders"));
        words.addAll(subject.memoryArguments());
        return words;
    }

    String mpirun() {
        return arguments.text("mpirun").orElse("mpirun");
    }

    List<String> mpirunOptions() {
        return arguments.all("mpirun-options").stream()
                .flatMap(options -> Stream.of(options.split("\\s+")))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    List<String> launcher(Turn turn) {
        List<String> words = new ArrayList<>(
                List.of(mpirun(), "-np", Integer.toString(turn.subject().ranks())));
        words.addAll(turn.side().mpirunOptions(turn.subject(), ucxTls));
        words.addAll(mpirunOptions());
        return words;
    }

    private void addSubjects(String name) {
        String plain = name.replaceFirst("^osu_", "");
        boolean cost = COSTS.contains(plain);
        if (!cost && !BENCHMARKS.contains(plain)) {
            throw new Refusal("'%s' is not one of %s, %s"
                    .formatted(name, String.join(", ", BENCHMARKS), String.join(", ", COSTS)));
        }
        String benchmark = cost || plain.equals("vector") ? plain : "osu_" + plain;
        for (String ranks :
                list("ranks", plain.equals("footprint") ? "16" : "2").toList()) {
            for (String memory : list("memory", "direct").map(Match::memory).toList()) {
                int count = Arguments.asNumber("ranks", ranks, 1);
                Subject subject = cost
                        ? new Subject(benchmark, plain.equals("warmup") ? 2 : count, "direct")
                        : checked(new Subject(benchmark, count, memory));
                List<Subject> known = cost ? costs : subjects;
                if (!known.contains(subject)) {
                    known.add(subject);
                }
            }
        }
    }

    private static Subject checked(Subject asked) {
        if (asked.isMixed() && !asked.isPairwise()) {
            throw new Refusal(asked.benchmark() + " uses one kind of memory on all ranks, not " + asked.memory());
        }
        if (asked.isStrided() && !List.of("array", "direct").contains(asked.memory())) {
            throw new Refusal("vector runs on array or direct memory, not " + asked.memory());
        }
        return asked.isPairwise() ? new Subject(asked.benchmark(), 2, asked.memory()) : asked;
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
