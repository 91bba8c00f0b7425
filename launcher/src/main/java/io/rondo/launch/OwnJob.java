package io.rondo.launch;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.bootstrap.Bootstraps;
import java.util.Collections;
import java.util.function.Consumer;

/** {@code -Drondo.np}: a job whose rank 0 is this JVM, and whose other ranks are copies of it. */
public final class OwnJob {
    public final Bootstrap bootstrap;
    public final LocalJob others;

    /** Starts the other ranks. If the job fails, {@code onFailure} is called once they are gone, and should halt. */
    public OwnJob(int size, Consumer<JobOutcome> onFailure) {
        ProcessBuilder copy = ThisJvm.command(ThisJvm.program());
        if (ThisJvm.isDebugged()) {
            // They wait for as long as rank 0 stands at a breakpoint.
            copy.environment().put("RONDO_STALL_TIMEOUT", "0");
            copy.command().removeIf(word -> word.startsWith("-Drondo.stall.timeout="));
        }
        others = new LocalJob(Collections.nCopies(size - 1, copy), 1).ownedByRank(outcome -> {
            if (!outcome.equals(JobOutcome.SILENT)) {
                onFailure.accept(outcome);
            }
        });
        bootstrap = Bootstraps.connectAsRankZero(others.start().socket());
    }
}
