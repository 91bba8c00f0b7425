package io.rondo.bench;

import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.Locale;

/** Reports how long {@code MPI.Init} took, loading of the library's classes included. */
record InitBenchmark(long initNanos) implements BenchmarkProgram {
    @Override
    public Usage usage() {
        return new Usage("osu_init", "Time that MPI.Init takes on the ranks.", "mpirun -np 4 osu_init");
    }

    @Override
    public long run(ParsedOptions arguments, Harness harness) {
        arguments.refuseOperands();
        ControlComm control = harness.control();
        double millis = initNanos / 1e6;
        String result = String.format(
                Locale.ROOT,
                "nprocs: %d, min: %.0f ms, max: %.0f ms, avg: %.0f ms",
                control.size(),
                control.min(millis),
                control.max(millis),
                control.sum(millis)[0] / control.size());
        if (control.rank() == 0) {
            System.out.println(OsuFormat.title("Init", false));
            System.out.println(result);
        }
        return 0;
    }
}
