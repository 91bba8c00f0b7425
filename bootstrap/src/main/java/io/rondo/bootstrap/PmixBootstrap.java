package io.rondo.bootstrap;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Start-up under Open MPI's mpirun and {@code srun --mpi=pmix}. */
final class PmixBootstrap implements Bootstrap {
    private static final String MEET = "meet the other ranks, one of which has probably ended";
    private static final long FENCE_POLL_NANOS = 1_000_000;

    private final int rank;
    private final int size;
    private final int applicationNumber;
    private int round;

    private PmixBootstrap(int rank) {
        this.rank = rank;
        size = Pmix.getNumber(Pmix.WHOLE_JOB, "pmix.job.size");
        if (size <= rank) {
            throw ErrorClass.OTHER.error("the PMIx server does not tell the size of the job");
        }
        applicationNumber = Pmix.getNumber(rank, "pmix.appnum");
    }

    static PmixBootstrap connect(Settings settings) {
        PmixLibrary.load(settings);
        return new PmixBootstrap(require(Pmix.init(), "reach the launcher that set PMIX_NAMESPACE"));
    }

    @Override
    public String name() {
        return "PMIx";
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int applicationNumber() {
        return applicationNumber;
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        String key = "rondo." + round++;
        // One byte of padding, since PMIx does not keep an empty value.
        require(Pmix.publish(key, Arrays.copyOf(own, own.length + 1)), "publish this rank's address");
        require(Pmix.collect(), MEET);
        List<byte[]> all = new ArrayList<>(size);
        for (int peer = 0; peer < size; peer++) {
            byte[] padded = Pmix.getBytes(peer, key);
            if (padded == null || padded.length == 0) {
                throw ErrorClass.OTHER.error("rank %d published no address; is it a Rondo program?", peer);
            }
            all.add(Arrays.copyOf(padded, padded.length - 1));
        }
        return all;
    }

    @Override
    public void barrier(Runnable progress) {
        Pmix.startFence();
        while (require(Pmix.fenceStatus(), MEET) == Pmix.FENCE_PENDING) {
            progress.run();
            LockSupport.parkNanos(FENCE_POLL_NANOS);
        }
    }

    @Override
    public @Nullable String trouble() {
        return Pmix.serverLost() ? LAUNCHER_LOST : null;
    }

    @Override
    public void abort(int status, String reason) {
        Pmix.abort(status, reason);
    }

    @Override
    public void close() {
        Pmix.finish();
    }

    private static int require(int result, String what) {
        if (result < 0) {
            throw ErrorClass.OTHER.error("cannot %s: PMIx reports %s", what, Pmix.describe(result));
        }
        return result;
    }
}
