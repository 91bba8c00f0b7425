package io.rondo.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs a job under mpirun on the hosts of the virtual-cluster script, or skips the test if it may not make them. */
record VirtualCluster(int rails) {
    private static final int NOT_PERMITTED = 77;

    JobResult run(Job job, int... ranksByHost) {
        String slots = IntStream.range(0, ranksByHost.length)
                .mapToObj(host -> "host" + (host + 1) + ":" + ranksByHost[host])
                .collect(Collectors.joining(","));
        String mpirun = Programs.require("mpirun.openmpi", "mpirun").toString();
        String rate = rails > 1 ? "1gbit" : ""; // Only a limit makes a second rail worth using.
        JobResult result = job.under(Launcher.NONE)
                .jvmOptions("-XX:TieredStopAtLevel=1") // Many JVMs share few cores.
                .wrappedIn(script().toString(), "-n", "" + ranksByHost.length, "-r", "" + rails, "-l", rate)
                .wrappedIn(mpirun, "--host", slots)
                .env("UCX_NET_DEVICES", "") // The script then allows UCX every rail.
                .run();
        assumeTrue(result.status() != NOT_PERMITTED, result::stderr);
        return result;
    }

    private static Path script() {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            Path script = folder.resolve("mpirun-scripts/virtual-cluster");
            if (Files.exists(script)) {
                return script;
            }
        }
        throw new IllegalStateException("the tests must run inside the source tree");
    }
}
