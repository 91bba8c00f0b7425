package io.rondo.versus;

import io.rondo.bench.SizeRange;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the command line of {@code rondo versus} asks for. */
final class VersusOptions {
    static final Usage USAGE = new Usage(
                    "rondo versus [OPTION]... [BENCHMARK]...",
                    """
                    Runs Rondo and C Open MPI in turns, and prints Rondo's time over the fastest peer's, in Markdown.
                    Benchmarks: latency, bw, bibw (the default three), barrier, bcast, allreduce, alltoall,
                    the one-sided put_latency, get_latency, acc_latency, put_bw, get_bw, put_bibw, and
                      fresh                  latency of data that the sender has just written and the receiver reads
                      iallreduce, ialltoall  with their overlap
                      vector                 a strided type against packing by hand
                      cold                   a small solver's first 1,000, 10,000 and 100,000 steps
                      startup                an empty job against JVMs without MPI
                      footprint              Rondo's shared memory
                    Lists are separated by commas.""",
                    "rondo versus --memory array,direct --sizes 8,64K,4M latency allreduce cold")
            .option("-np, --ranks LIST", "ranks for the collectives and startup (2), and for footprint (16)")
            .option("--sizes LIST", "message sizes (8,1K,64K,1M,4M)")
            .option("-m, --message-size [MIN:]MAX", "or a range of sizes, which double; dips are then listed")
            .option("--memory LIST", "array, direct (the default), mpi, pinned, device, or pairs like pinned-device")
            .option("--runs N", "turns of each side at each size (15), or jobs for cold and startup (5)")
            .option("--millis N", "about how long a turn is timed (5)")
            .option("-i, --iterations N", "or the timed iterations of a turn")
            .option("-x, --warmup N", "untimed iterations before them (a quarter as many)")
            .option("-W, --window-size N", "messages in flight in bw and bibw (64)")
            .option("-b, --buffer-num single|multiple", "one buffer for a window, or one for each message")
            .option(
                    "-w, --win-option KIND",
                    "the one-sided benchmarks' window: allocate (the default), create or dynamic")
            .option(
                    "-s, --sync-option KIND",
                    "and their synchronisation: flush, flush_local, lock, lock_all, pscw or fence")
            .option("--jit-warmup SECONDS", "the longest that Rondo warms its JIT compiler (4)")
            .option("--far NANOSECONDS", "cores count as far apart from this time for a cache line's hop on (100)")
            .option("--brief", "print the ratios without the times behind them")
            .option("--peers LIST", "sm and ucx, of which the fastest counts; bare; hand (all that apply)")
            .option("--ucx TLS", "run both libraries over one UCX, the last Open MPI's, with this UCX_TLS")
            .option("--mpirun PROGRAM", "Open MPI's launcher, which also starts Rondo (mpirun)")
            .option("--mpicc PROGRAM", "what builds the C program for it (mpicc)")
            .option("--baseline FILE", "or that program, built already")
            .option("--open-mpi DIRECTORY", "also compare with the Open MPI installed there; may be repeated")
            .option("--mpirun-options WORDS", "more options for every mpirun, such as -x RONDO_GPU_DELEGATE=0")
            .option("--timeout SECONDS", "the longest that one run may take (300)");

    private static final List<String> HOST = List.of("array", "direct", "mpi", "pinned");

    final ParsedOptions arguments;
    final List<BenchmarkCase> cases;
    final List<String> peers;
    final List<String> mpirunOptions;
    final Optional<String> ucxTls;
    final Optional<Integer> iterations;
    final Optional<Integer> untimedIterations;
    final int turns;
    final int jobs;
    final int millis;
    final int window;
    final int farNanos;
    final int limitSeconds;
    private final List<Long> sizes;

    VersusOptions(ParsedOptions arguments) {
        this.arguments = arguments;
        turns = arguments.number("runs", 1, 15);
        jobs = arguments.number("runs", 1, 5);
        millis = arguments.number("millis", 1, 5);
        window = arguments.number("window-size", 1, 64);
        farNanos = arguments.number("far", 1, 100);
        limitSeconds = arguments.number("timeout", 1, 300);
        iterations = arguments.text("iterations").map(text -> ParsedOptions.asNumber("iterations", text, 1));
        untimedIterations = arguments.text("warmup").map(text -> ParsedOptions.asNumber("warmup", text, 0));
        ucxTls = arguments.text("ucx");
        peers = list("peers", ucxTls.isPresent() ? "ucx,hand" : "sm,ucx,bare,hand")
                .map(peer -> ParsedOptions.asChoice("peers", peer, List.of("sm", "ucx", "bare", "hand")))
                .toList();
        mpirunOptions = arguments.all("mpirun-options").stream()
                .flatMap(options -> Stream.of(options.split("\\s+")))
                .filter(word -> !word.isEmpty())
                .toList();
        sizes = arguments
                .text("message-size")
                .map(range -> new SizeRange(1, 4 << 20).changedTo(range).sizes(2, 0))
                .orElse(list("sizes", "8,1K,64K,1M,4M")
                        .map(size -> ParsedOptions.asSize("sizes", size))
                        .toList());
        if (Collections.max(sizes) > Integer.MAX_VALUE) {
            throw new CommandException("the largest size must be below 2G");
        }
        List<String> names = arguments.operands().isEmpty() ? List.of("latency", "bw", "bibw") : arguments.operands();
        cases = names.stream().flatMap(this::casesOf).distinct().toList();
    }

    /** In whole elements. */
    List<Long> sizesOf(BenchmarkCase test) {
        int unit = test.elementBytes();
        return test.benchmark().equals("barrier")
                ? List.of(0L)
                : sizes.stream()
                        .map(size -> unit == 1 ? size : Math.max(unit, size - size % unit))
                        .distinct()
                        .toList();
    }

    private Stream<BenchmarkCase> casesOf(String name) {
        String benchmark = name.equals("warmup") ? "cold" : name.replaceFirst("^osu_", "");
        List<String> known = Stream.of(
                        BenchmarkCase.PAIRWISE,
                        BenchmarkCase.ONE_SIDED,
                        BenchmarkCase.COLLECTIVES,
                        BenchmarkCase.WHOLE_JOBS)
                .flatMap(List::stream)
                .toList();
        if (!known.contains(benchmark)) {
            throw new CommandException("'%s' is not one of %s".formatted(name, String.join(", ", known)));
        }
        boolean twoRanks = BenchmarkCase.PAIRWISE.contains(benchmark)
                || BenchmarkCase.ONE_SIDED.contains(benchmark)
                || benchmark.equals("cold");
        return list("ranks", benchmark.equals("footprint") ? "16" : "2")
                .map(ranks -> ParsedOptions.asNumber("ranks", ranks, 1))
                .flatMap(ranks -> list("memory", "direct")
                        .map(memory ->
                                new BenchmarkCase(benchmark, twoRanks ? 2 : ranks, memoryFor(benchmark, memory))));
    }

    private static String memoryFor(String benchmark, String memory) {
        if (!memory.equals("device") && !HOST.contains(memory.replaceFirst("^device-|-device$", ""))) {
            throw ParsedOptions.invalid(
                    "memory", memory, String.join(", ", HOST) + ", device or a pair like pinned-device");
        }
        if (benchmark.equals("startup") || benchmark.equals("footprint")) {
            return "-";
        }
        List<String> allowed = switch (benchmark) {
            case "vector" -> List.of("array", "direct");
            case "fresh", "cold" -> List.of("array", "direct", "mpi");
            default -> List.of(memory);
        };
        if (!allowed.contains(memory)) {
            throw new CommandException(
                    "%s runs on %s memory, not %s".formatted(benchmark, String.join(" or ", allowed), memory));
        }
        if (memory.contains("-") && BenchmarkCase.COLLECTIVES.contains(benchmark)) {
            throw new CommandException(benchmark + " uses one kind of memory on all ranks, not " + memory);
        }
        return memory;
    }

    private Stream<String> list(String option, String otherwise) {
        return Stream.of(arguments.text(option).orElse(otherwise).split(",", -1))
                .map(String::strip);
    }
}
