package io.rondo.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.Linux;
import io.rondo.os.NativeLibrary;
import io.rondo.os.ProcessTree;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Start-up through libpmix: under Open MPI's mpirun and {@code srun --mpi=pmix}. */
final class PmixBootstrap extends Bootstrap {
    private static final String SONAME = "libpmix.so.2";
    private static final String MEET = "meet the other ranks, one of which has probably ended";

    /** The rank under which facts about the whole job are filed. */
    private static final int WHOLE_JOB = -2;

    private static final int FENCE_PENDING = 1;

    private final LocalRankWatch watch;
    private int round;

    private PmixBootstrap(int rank, int size) {
        super(rank, size);
        if (size <= rank) {
            throw ErrorClass.OTHER.error("the PMIx server does not tell the size of the job");
        }
        watch = new LocalRankWatch(rank, size);
        applicationNumber = Math.max(0, getNumber(rank, "pmix.appnum"));
    }

    static Bootstrap connect(Settings settings) {
        NativeLibrary.require();
        loadLibrary(settings.get(Bootstraps.PMIX_LIBRARY));
        int rank = require(init(), "reach the launcher that set PMIX_NAMESPACE");
        return new PmixBootstrap(rank, getNumber(WHOLE_JOB, "pmix.job.size"));
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        String key = "rondo." + round++;
        // One byte of padding, since PMIx does not keep an empty value.
        require(publish(key, Arrays.copyOf(own, own.length + 1)), "publish this rank's address");
        require(collect(), MEET);
        watch.allJoined();
        return new Published(own) {
            @Override
            byte[] fetch(int peer) {
                byte[] padded = getBytes(peer, key);
                if (padded == null || padded.length == 0) {
                    throw ErrorClass.OTHER.error("rank %d published no address; is it a Rondo program?", peer);
                }
                return Arrays.copyOf(padded, padded.length - 1);
            }
        };
    }

    @Override
    public void barrier(Runnable progress) {
        startFence();
        do {
            progress.run();
        } while (require(awaitFence(), MEET) == FENCE_PENDING);
    }

    @Override
    public @Nullable String trouble() {
        return serverLost() ? LAUNCHER_LOST : watch.missingRank();
    }

    @Override
    public int universeSize() {
        return getNumber(WHOLE_JOB, "pmix.univ.size");
    }

    @Override
    public @Nullable String parentPort() {
        return Bootstraps.parentPort(System.getenv());
    }

    /** No release tells its hosts, but a daemon of mpirun runs only where there are several, and Slurm counts them. */
    @Override
    public boolean hasRoomOnOtherHosts(long count, boolean jobSpansHosts) {
        boolean hasOtherHosts = jobSpansHosts
                || List.of("orted", "prted").contains(ProcessTree.status(Linux.parentPid(), "Name"))
                || !System.getenv().getOrDefault("SLURM_JOB_NUM_NODES", "1").equals("1");
        return hasOtherHosts && size + count <= universeSize();
    }

    @Override
    public void spawn(List<Application> applications, String port) {
        List<String> strings = new ArrayList<>();
        int[] numbers = new int[3 * applications.size()];
        for (int i = 0; i < applications.size(); i++) {
            Application application = applications.get(i);
            strings.addAll(List.of(application.folder(), application.hosts(), application.hostFile()));
            strings.addAll(application.words());
            application.variables().forEach((name, value) -> strings.add(name + "=" + value));
            strings.add(Bootstraps.PARENT_VARIABLE + "=" + port);
            numbers[3 * i] = application.count();
            numbers[3 * i + 1] = application.words().size();
            numbers[3 * i + 2] = application.variables().size() + 1;
        }
        if (strings.stream().anyMatch(text -> text.contains("\0"))) {
            throw ErrorClass.SPAWN.error("an argument or a variable holds a null character");
        }
        byte[] joined = (String.join("\0", strings) + "\0").getBytes(UTF_8);
        require(
                startJob(joined, numbers),
                "have the launcher start the processes; it may lack the hosts or free slots");
    }

    @Override
    public native void abort(int status, String reason);

    @Override
    public native void close();

    private static void loadLibrary(String chosen) {
        StringJoiner failures = new StringJoiner("; ");
        for (String file : chosen.equals("auto") ? likelyLibraries() : List.of(chosen)) {
            String failure = load(file);
            if (failure == null) {
                return;
            }
            failures.add(failure);
        }
        throw ErrorClass.OTHER.error(
                "the launcher speaks PMIx, but no PMIx library loads (%s); install one, or set %s to its path",
                failures, Bootstraps.PMIX_LIBRARY.variable());
    }

    /** The launcher does not say where its own libpmix is, yet that one is sure to suit it. */
    private static List<String> likelyLibraries() {
        List<String> files = new ArrayList<>();
        for (int pid = Linux.parentPid(); pid > 0; pid = ProcessTree.parentOf(pid)) {
            String mapped = ProcessTree.mappedFile(pid, "libpmix.so");
            if (!mapped.isEmpty()) {
                return List.of(mapped, SONAME);
            }
            try {
                File program = new File("/proc/" + pid + "/exe").getCanonicalFile();
                File library = new File(program.getParentFile(), "../lib/" + SONAME);
                if (library.isFile()) {
                    files.add(library.getPath());
                }
            } catch (IOException e) {
                // The process is another user's; the remaining candidates may do.
            }
        }
        files.add(SONAME);
        return files;
    }

    /** Passes the result of a native call through, unless it is negative: the status of a failure. */
    private static int require(int result, String what) {
        if (result < 0) {
            throw ErrorClass.OTHER.error("cannot %s: PMIx reports %s", what, describe(result));
        }
        return result;
    }

    /** Returns null, or why the file cannot serve. */
    private static native @Nullable String load(String file);

    private static native String describe(int status);

    /** Connects to the server, and returns our rank. */
    private static native int init();

    /** Returns -1 if there is no such value. */
    private static native int getNumber(int rank, String key);

    private static native byte @Nullable [] getBytes(int rank, String key);

    private static native int publish(String key, byte[] bytes);

    /** Waits for all ranks, and fetches what they published. */
    private static native int collect();

    private static native void startFence();

    /** Waits for a millisecond at most, and returns the fence's status. */
    private static native int awaitFence();

    /**
     * For each application, the strings are its folder, hosts, host file, words and variables, each ended by a zero. The
     * numbers are those of its processes, its words and its variables.
     */
    private static native int startJob(byte[] strings, int[] numbers);

    private static native boolean serverLost();
}
