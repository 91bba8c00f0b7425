package io.rondo.launch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import io.rondo.jobs.RunningJob;
import io.rondo.launch.FailingJob.Fault;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** In each of these jobs a rank would wait for ever, so the job ends only if the failure is noticed. */
class FailureIT {
    private static final Duration DEADLINE = Duration.ofSeconds(40);

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(value = Launcher.class, mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    @MostlyWaits
    @interface UnderEveryLauncher {}

    @TempDir
    Path ourFiles;

    @TempDir
    Path launchersFiles;

    @UnderEveryLauncher
    void anExceptionOutOfMainEndsTheJobThoughAnotherThreadLives(Launcher launcher) {
        run(Fault.EXCEPTION, launcher)
                .assertStatus(1)
                .assertFailure("rank 1: uncaught in thread \"main\"", "the matrix is singular", "FailingJob.main");
    }

    @UnderEveryLauncher
    void abortSetsTheStatusOfTheJob(Launcher launcher) {
        run(Fault.ABORT, launcher).assertStatus(42).assertFailure("rank 1");
    }

    @UnderEveryLauncher
    void aKilledRankEndsTheJob(Launcher launcher) {
        assertKilled(run(Fault.KILL, launcher), launcher);
    }

    @UnderEveryLauncher
    void returningWithoutFinalizeIsAFailure(Launcher launcher) {
        run(Fault.RETURN, launcher)
                .assertStatus(1)
                .assertFailure("rank 1: the program ended without calling MPI.Finalize");
    }

    @UnderEveryLauncher
    void exitingWithoutFinalizeKeepsAFailingStatus(Launcher launcher) {
        run(Fault.EXIT_5, launcher).assertStatus(5).assertFailure("rank 1", "MPI.Finalize");
    }

    @Test
    @MostlyWaits
    void returningWithoutFinalizeIsAFailureThoughIdleThreadsLive() {
        run(Fault.RETURN_WITH_IDLE_THREADS, Launcher.BUILT_IN)
                .assertStatus(1)
                .assertFailure("rank 1: main ended without calling MPI.Finalize", "pool-1-thread-1", "unused timer");
    }

    @ParameterizedTest
    @CsvSource({"17, -XX:+UseSerialGC", "25, -XX:+UseG1GC"})
    @MostlyWaits
    void aFullHeapEndsTheJobThoughAnotherThreadLives(int jdk, String collector) {
        job(Fault.FULL_HEAP, Launcher.BUILT_IN)
                .jdk(jdk)
                .jvmOptions("-Xmx16m", collector)
                .run()
                .assertStatus(1)
                .assertFailure("rondo: rank 1: ", "OutOfMemoryError");
    }

    @Test
    void exitingWithoutFinalizeIsNoSuccess() {
        run(Fault.EXIT_0, Launcher.BUILT_IN).assertStatus(1).assertFailure("rank 1", "MPI.Finalize");
    }

    @UnderEveryLauncher
    void aRankThatNeverCallsInitEndsTheJob(Launcher launcher) {
        JobResult result = run(Fault.EXIT_0_BEFORE_INIT, launcher).assertFailure("rank 1");

        assertThat(result.stderr()).containsIgnoringCase("init");
    }

    @Test
    void aHostsOnlyRankThatNeverCallsInitEndsTheJobUnderHydra() {
        job(Fault.EXIT_0_BEFORE_INIT, Launcher.HYDRA)
                .under(Launcher.HYDRA, "-ppn", "1")
                .run()
                .assertFailure("the ranks of another host exited without calling MPI.Init");
    }

    @UnderEveryLauncher
    void deathDuringStartUpEndsTheJob(Launcher launcher) {
        assertKilled(run(Fault.KILL_BEFORE_INIT, launcher), launcher);
    }

    @UnderEveryLauncher
    void theRanksOfAKilledLauncherEnd(Launcher launcher) {
        try (RunningJob job = job(Fault.NEVER_SENDS, launcher).start()) {
            assertThat(job.awaitOutput(FailingJob.WAITING).liveDescendants()).hasSizeGreaterThanOrEqualTo(2);
            job.handle().destroyForcibly();
            assertNothingIsLeft(job);
        }
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    void aSignalToTheBuiltInLauncherEndsTheJobQuietly(String signal, int status) {
        // A build that runs in the background hands down an ignored SIGINT.
        Job waiting = job(Fault.NEVER_SENDS, Launcher.BUILT_IN).wrappedIn("env", "--default-signal=INT");
        try (RunningJob job = waiting.start()) {
            job.awaitOutput(FailingJob.WAITING);
            Job.command("/bin/sh", "-c", "kill -" + signal + " " + job.handle().pid())
                    .run()
                    .assertSuccess();
            job.await().assertStatus(status).assertQuiet();
            assertNothingIsLeft(job);
        }
    }

    private static void assertKilled(JobResult result, Launcher launcher) {
        // Hydra names the process, on stdout, and kills the other ranks before they can say more.
        if (launcher == Launcher.HYDRA) {
            assertThat(result.assertFailure().stdout()).contains("PID", "signal 9");
        } else {
            result.assertStatus(137).assertFailure("rank 1", "signal 9");
        }
    }

    private JobResult run(Fault fault, Launcher launcher) {
        try (RunningJob job = job(fault, launcher).start()) {
            JobResult result = job.await();
            // The others may be sent SIGKILL at once, in the instant when they have unpacked the native library.
            if (launcher != Launcher.BUILT_IN && fault.name().endsWith("BEFORE_INIT")) {
                assertNoProcessIsLeft(job);
            } else {
                assertNothingIsLeft(job);
            }
            return result;
        }
    }

    private Job job(Fault fault, Launcher launcher) {
        String temporaryFolder = "-Djava.io.tmpdir=" + ourFiles;
        return Job.of(FailingJob.class, fault.name())
                .ranks(2)
                .under(launcher)
                .jvmOptions(temporaryFolder)
                .env("RONDO_JAVA_OPTIONS", temporaryFolder)
                .env("TMPDIR", launchersFiles.toString())
                // mpirun would otherwise pause twice between its signals.
                .env("OMPI_MCA_odls_base_sigkill_timeout", "0")
                .deadline(DEADLINE);
    }

    private void assertNothingIsLeft(RunningJob job) {
        assertNoProcessIsLeft(job);
        assertThat(ourFiles).isEmptyDirectory();
    }

    private static void assertNoProcessIsLeft(RunningJob job) {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (running(job) > 0 && System.nanoTime() < deadline) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(50));
        }
        assertThat(running(job)).as("processes left").isZero();
    }

    /** An orphan that has ended and is not yet reaped counts as alive, but has no command. */
    private static long running(RunningJob job) {
        return job.liveDescendants().stream()
                .filter(process -> process.info().command().isPresent())
                .count();
    }
}
