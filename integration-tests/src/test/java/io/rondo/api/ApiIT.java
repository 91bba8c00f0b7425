package io.rondo.api;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import io.rondo.jobs.Job;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the cases of package {@code mpi} over each transport, and with every protocol forced in turn. */
class ApiIT {
    private static final List<Class<? extends Cases>> SEMANTICS = List.of(
            SendCases.class,
            RequestCases.class,
            BufferCases.class,
            ByteOrderCases.class,
            ErrorCases.class,
            CommunicatorCases.class,
            IntercommCases.class,
            TopologyCases.class,
            ObjectCases.class,
            CollectiveCases.class);

    /** For jobs so short that the optimising compiler would only take the ranks' cores. */
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    @ParameterizedTest(name = "{0} ranks over {1}, rendezvous from {2}")
    @CsvSource({"4, shm, auto", "3, shm, 0", "2, shm, inf", "3, ucx, auto", "2, ucx, 1"})
    void callsMeanWhatTheStandardSays(int ranks, String transport, String threshold) {
        Job job = job(ranks, transport).env("RONDO_RNDV_THRESH", threshold).jvmOptions(QUICK_START);
        List<Class<? extends Cases>> cases = new ArrayList<>(SEMANTICS);
        if (threshold.equals("auto")) {
            cases.add(SmallMessageCases.class); // These rely on small sends being eager.
        }
        Cases.assertAllPass(job, cases);
    }

    @Test
    void aCommunicatorOfTwoJobsIsLikeAnyOther() {
        Job job = job(2, "shm").jvmOptions(QUICK_START, "-Dspawned=1");
        Cases.assertAllPass(job, List.of(SendCases.class, IntercommCases.class, CollectiveCases.class));
    }

    @ParameterizedTest(name = "on Java {0} over {1}, asking for threads: {2}")
    @CsvSource({"17, shm, false", "17, ucx, false", "25, shm, true"})
    void anyThreadMayCallAtAnyTime(int release, String transport, boolean asks) {
        Job job = job(2, transport).jdk(release).jvmOptions(QUICK_START, "-Dthreads=" + asks);
        Cases.assertAllPass(job, List.of(ThreadCases.class));
    }

    @ParameterizedTest(name = "{1} messages over {0}")
    @CsvSource({"shm, 10000000", "ucx, 200000"})
    void aFloodOfMessagesFitsASmallHeap(String transport, int messages) {
        Job job = job(2, transport).jvmOptions("-Xmx64m", "-Dmessages=" + messages);
        Cases.assertAllPass(job, List.of(FloodCases.class));
    }

    @ParameterizedTest(name = "over {0} {1}")
    @CsvSource({"shm, tcp, 128k, 200000", "ucx, tcp, auto, 4000", "ucx, sm, auto, 4000"})
    void operationsGoOnWhileTheirRankIsAway(
            String transport, String wire, String threshold, int headToHeadBytes, @TempDir Path folder) {
        Job job = job(2, transport)
                .env("UCX_TLS", wire)
                .env("UCX_WARN_UNUSED_ENV_VARS", "n")
                .env("UCX_TCP_SNDBUF", "64k")
                .env("UCX_TCP_RCVBUF", "64k")
                .env("RONDO_RNDV_THRESH", threshold)
                .jvmOptions(QUICK_START, "-Dfolder=" + folder, "-DheadToHeadBytes=" + headToHeadBytes);
        Cases.assertAllPass(job, List.of(ProgressCases.class));
    }

    @ParameterizedTest(name = "over {0} on Java {1} with {2}")
    @CsvSource({"shm, 25, -Xcheck:jni", "ucx, 17, -XX:+UseZGC"})
    void ranksWithAndWithoutTheImmediatePathUnderstandEachOther(String transport, int release, String option) {
        Job job = job(3, transport).jdk(release).jvmOptions(QUICK_START, option, "-DgeneralPathRank=1");
        Cases.assertAllPass(job, List.of(SmallMessageCases.class));
    }

    @ParameterizedTest(name = "over {0}")
    @CsvSource({"shm", "ucx"})
    void blockingCallsAllocateNothing(String transport) {
        Cases.assertAllPass(job(2, transport).jvmOptions(QUICK_START), List.of(AllocationCases.class));
    }

    @Test
    void anArenaMayBeClosedAtAnyTime(@TempDir Path folder) {
        Cases.assertAllPass(
                job(2, "shm").jdk(25).jvmOptions(QUICK_START, "-Dfolder=" + folder),
                List.of(ArenaCases.class, SegmentCases.class));
    }

    @ParameterizedTest(name = "{1} on Java {0}")
    @CsvSource({"17, io.rondo.api.HugeCases", "25, io.rondo.api.HugeSegmentCases"})
    void aMessageMayExceedTwoGibibytes(int release, Class<? extends Cases> cases) {
        long memory = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        assumeTrue(memory >= 7L << 30, "two arrays of 2.4 GB need 7 GiB of memory");
        Cases.assertAllPass(job(2, "shm").jdk(release).jvmOptions("-Xmx2600m", "-Xmn64m"), List.of(cases));
    }

    private static Job job(int ranks, String transport) {
        return Job.of(Cases.class).ranks(ranks).env("RONDO_TRANSPORTS", transport);
    }
}
