package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.JobTool;
import io.rondo.bench.RankAccess;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.runtime.Rank;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import mpi.LocalGpu;
import mpi.MPI;

/** {@code rondo selftest}. */
public final class SelftestTool implements JobTool {
    /** Long enough for several fragments, rails and segments. */
    private static final String DEFAULT_SIZE = "1200K";

    private boolean passed;

    @Override
    public Usage usage() {
        return new Usage(
                        "rondo selftest [-np N] [-x NAME=VALUE]... [OPTION]...",
                        "Sends checked data between each class of ranks, in each kind of memory, by each protocol and each\n"
                                + "collective algorithm, and prints a verdict. Start it as you start your own job.",
                        "mpirun --host a:2,b:2 rondo selftest")
                .option("--size BYTES", "the longest message, from 16K to 64M (" + DEFAULT_SIZE + ")")
                .option("--timeout SECONDS", "how long one path may take before it counts as stuck (30)")
                .option("--time SECONDS", "after this, try only the algorithms that your settings choose (60)")
                .option("--verbose", "name each path beforehand, for a launcher that kills a job outright");
    }

    @Override
    public ParsedOptions parse(List<String> words) {
        ParsedOptions arguments = JobTool.super.parse(words);
        size(arguments);
        timeout(arguments);
        time(arguments);
        return arguments;
    }

    /** Unlike the other tools it sends nothing before it can report a hang, and its status is its verdict. */
    @Override
    public int runInJob(String name, List<String> words) {
        ParsedOptions arguments;
        try {
            arguments = parse(words);
        } catch (CommandException e) {
            return JobTool.super.runInJob(name, words);
        }
        MPI.Init(new String[0]);
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        run(arguments, new ControlComm(MPI.COMM_WORLD));
        MPI.Finalize();
        return passed ? 0 : 1;
    }

    @Override
    public void run(ParsedOptions arguments, ControlComm control) {
        SelftestReport report = new SelftestReport(control, timeout(arguments), arguments.has("verbose"));
        describeJob(report);
        boolean gpus = chooseGpus(report, control);
        Set<BufferKind> kinds =
                gpus ? EnumSet.allOf(BufferKind.class) : EnumSet.range(BufferKind.ARRAY, BufferKind.MPI);
        try (CheckedBuffers buffers = new CheckedBuffers(kinds, control.size(), size(arguments))) {
            report.say("");
            new MessageChecks(report, control, buffers).run();
            if (report.hasFailed()) {
                report.notTried("collectives, which are made of messages");
            } else {
                new CollectiveChecks(report, buffers, time(arguments)).run();
            }
        }
        report.notTried("windows, files, intercommunicators and spawning, which this test does not cover");
        passed = report.finish();
    }

    private static void describeJob(SelftestReport report) {
        ProcessTable processes = RankAccess.inside(Rank::processes);
        report.say("Rondo %s selftest on %s %s, Linux %s %s"
                .formatted(
                        RondoVersion.VERSION,
                        System.getProperty("java.vm.name"),
                        Runtime.version(),
                        System.getProperty("os.version"),
                        System.getProperty("os.arch")));
        report.say("  %d rank(s) on %d node(s); rank 0 is on %s"
                .formatted(processes.size(), processes.nodeCount, processes.hostName(0)));
        boolean usesUcx = RankAccess.inside(rank -> IntStream.range(0, processes.size())
                .anyMatch(peer -> rank.p2p.classOf(peer).transport() == TransportKind.UCX));
        if (usesUcx && processes.rank == 0) {
            UcxInfo.description().forEach(line -> report.say("  UCX " + line));
        }
        new TreeMap<>(System.getenv()).forEach((name, value) -> {
            if (name.matches("(UCX|NCCL)_.*|CUDA_VISIBLE_DEVICES")) {
                report.say("  " + name + "=" + value);
            }
        });
        GivenSetting.section(RankAccess.inside(Rank::settings)).forEach(line -> report.say("  " + line));
        report.begin(
                "the first messages between rank 0 and the others",
                usesUcx ? MessageChecks.UCX_REMEDY : "RONDO_TRANSPORTS=ucx");
    }

    /** Returns whether every rank has one. */
    private static boolean chooseGpus(SelftestReport report, ControlComm control) {
        int without = (int) control.max(LocalGpu.count() == 0 ? control.size() - control.rank() : 0);
        if (without > 0) {
            report.notTried("device and pinned memory, and NCCL: rank " + (control.size() - without) + " has no GPU");
            return false;
        }
        report.begin("choosing GPUs and trying NCCL out", "RONDO_NCCL=0");
        NcclInfo nccl = NcclInfo.selectingGpus(control);
        report.say("  GPUs: %d on rank 0; %s".formatted(LocalGpu.count(), nccl));
        if (!nccl.usable()) {
            report.notTried(nccl.toString());
        }
        return true;
    }

    private static long size(ParsedOptions arguments) {
        String given = arguments.text("size").orElse(DEFAULT_SIZE);
        long bytes = ParsedOptions.asSize("size", given);
        if (bytes < 16 << 10 || bytes > 64 << 20) {
            throw ParsedOptions.invalid("size", given, "a size from 16K to 64M");
        }
        return bytes;
    }

    private static Duration timeout(ParsedOptions arguments) {
        return Duration.ofSeconds(arguments.number("timeout", 1, 30));
    }

    private static Duration time(ParsedOptions arguments) {
        return Duration.ofSeconds(arguments.number("time", 0, 60));
    }
}
