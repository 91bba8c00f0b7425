package io.rondo.bench;

import io.rondo.usage.Arguments;
import io.rondo.usage.Usage;
import java.util.Locale;

/** Reports how long {@code MPI.Init} took, loading of the library's classes included. */
record InitTool(long initNanos) implements Tool {
    @Override
    public Usage usage() {
        return new Usage("osu_init", "Time that MPI.Init takes on the ranks.", "mpirun -np 4 osu_init");
    }

    @Override
    public long run(Arguments arguments, Harness harness) {
        arguments.refuseOperands();
        Team team = harness.team();
        double millis = initNanos / 1e6;
        String result = String.format(
                Locale.ROOT,
                "nprocs: %d, min: %.0f ms, max: %.0f ms, avg: %.0f ms",
                team.size(),
                team.min(millis),
                team.max(millis),
                team.sum(millis)[0] / team.size());
        if (team.rank() == 0) {
            System.out.println(OsuLayout.title("Init", false));
            System.out.println(result);
        }
        return 0;
    }
}
