package io.rondo.runtime;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.bootstrap.Bootstraps;
import io.rondo.collective.Collectives;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.dynamic.DynamicProcesses;
import io.rondo.launch.JobOutcome;
import io.rondo.launch.LocalJob;
import io.rondo.launch.OwnJob;
import io.rondo.network.Host;
import io.rondo.network.Network;
import io.rondo.os.Linux;
import io.rondo.os.Processors;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.ProgressSettings;
import io.rondo.progress.Supervisor;
import io.rondo.protocol.PointToPoint;
import io.rondo.rma.Windows;
import io.rondo.selection.PeerClass;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.Devices;
import io.rondo.transport.ucx.UcxTransport;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** One process's part in a job, from Init to Finalize. */
public final class Rank {
    private static final int FAILURE = 1;

    /** How long the others leave it to rank 0 to report a failure to start, which they most often share with it. */
    private static final long DEFERENCE_NANOS = 1_500_000_000;

    private final Bootstrap bootstrap;
    private final ExitGuard guard;
    private final Network network;
    private final ProgressEngine progress;
    public final PointToPoint p2p;
    public final Collectives collectives;

    private @Nullable Windows windows;
    private volatile @Nullable ObjLongConsumer<String> stallObserver;

    private @Nullable DynamicProcesses dynamic;
    private @Nullable Thread exitHook;

    /** The other ranks, if this one started them. */
    private @Nullable LocalJob copies;

    private Rank(Bootstrap bootstrap, ExitGuard guard, Settings settings, Notices notices) {
        this.bootstrap = bootstrap;
        this.guard = guard;
        for (String warning : AllSettings.check(settings)) {
            if (bootstrap.rank == 0) {
                notices.say(warning);
            }
        }
        guard.limitStart(settings.get(ProgressSettings.STALL_TIMEOUT), settings.get(ProgressSettings.STALL_ABORT));
        Collectives.StartUp startUp = new Collectives.StartUp(settings, bootstrap.size);
        network = new Network(bootstrap, Host.local(), settings, notices, startUp.attachment, Network.Opener.REAL);
        guard.started();
        if (settings.get(AllSettings.COMPILE_ON_SPARE_CORES)) {
            compileOn(network.spareCores());
        }
        JCudaNatives.prepare();
        JobContext job = network.job;
        progress = new ProgressEngine(settings, job.doorbells().own, new Trouble(), network.isOversubscribed());
        p2p = new PointToPoint(network, progress, new Devices(job, network.allows(TransportKind.CUDA_IPC)));
        collectives = new Collectives(job, p2p, startUp);
        if (bootstrap.rank == 0) {
            noticeUnusedSettings(settings, notices);
        }
    }

    private void noticeUnusedSettings(Settings settings, Notices notices) {
        ProcessTable processes = p2p.processes;
        Set<PeerClass> present = new HashSet<>();
        for (int peer = 0; peer < processes.size(); peer++) {
            present.add(p2p.classOf(peer));
        }
        if (processes.localSize() == 1 && processes.nodeCount < processes.size()) {
            // Ranks share another node, and how they reach each other is not known here.
            present.addAll(List.of(PeerClass.SHM, PeerClass.UCX_SAME_NODE));
        }
        for (String notice : p2p.table.unusedSettings(settings, present)) {
            notices.say(notice);
        }
    }

    /**
     * Joins the job that this process was launched into. If that fails, it says why and ends the job: no error handler
     * exists yet, and the other ranks would wait for this one.
     */
    public static Rank start() {
        Settings settings = Settings.ofProcess();
        Bootstrap bootstrap;
        LocalJob copies = null;
        try {
            bootstrap = Bootstraps.connect(settings, System.getenv());
            int size = settings.hasOwn() ? settings.get(Bootstraps.NP) : 1;
            if (size > 1 && Bootstraps.isUnlaunched(bootstrap)) {
                OwnJob job = new OwnJob(size, Rank::endWith);
                bootstrap = job.bootstrap;
                copies = job.others;
            }
        } catch (RondoException e) {
            ExitGuard.printFatal("rondo: cannot start: " + e.getMessage());
            Runtime.getRuntime().halt(FAILURE);
            throw e;
        }
        Notices notices = new Notices(bootstrap.rank, null);
        ExitGuard guard = new ExitGuard(bootstrap, notices);
        try {
            Rank rank = new Rank(bootstrap, guard, AllSettings.withTuningFile(settings), notices);
            rank.copies = copies;
            return rank;
        } catch (RondoException e) {
            if (bootstrap.rank != 0) {
                LockSupport.parkNanos(DEFERENCE_NANOS);
            }
            guard.abort(FAILURE, "cannot start: " + e.getMessage());
            throw e;
        }
    }

    public ProcessTable processes() {
        return network.job.processes();
    }

    public Notices notices() {
        return network.job.notices();
    }

    /** Made on first use, so that other jobs load none of its classes. Needs the lock. */
    public Windows windows() {
        if (windows == null) {
            windows = new Windows(p2p, collectives, settings(), notices());
        }
        return windows;
    }

    public Settings settings() {
        return network.job.settings();
    }

    /** Null unless this rank reaches some peer through UCX. Use it with the lock. */
    public @Nullable UcxTransport ucx() {
        List<Transport> all = network.transports();
        return all.get(all.size() - 1) instanceof UcxTransport ucx ? ucx : null;
    }

    /** See {@link Network#isOversubscribed}. */
    public boolean isOversubscribed() {
        return network.isOversubscribed();
    }

    /**
     * For the tuner: chooses protocols, fragment sizes, the use of GPUDirect and collective algorithms by other settings
     * from now on. All else stays as it was at start-up. Nothing may be pending, and all ranks must change their
     * algorithms alike between the same two collectives.
     */
    public void reconfigure(Settings choices) {
        network.reconfigure(choices);
        p2p.reconfigure(choices);
        collectives.reconfigure(choices);
    }

    /** Which of the launcher's command lines started this rank, or 0 if it does not say. */
    public int applicationNumber() {
        return bootstrap.applicationNumber;
    }

    /** How many processes can usefully run: what the launcher says, or else this host's cores, and at least the job. */
    public int universeSize() {
        int given = bootstrap.universeSize();
        return Math.max(bootstrap.size, given > 0 ? given : Runtime.getRuntime().availableProcessors());
    }

    /** The port of the ranks that spawned this job; null if none did. */
    public @Nullable String parentPort() {
        return bootstrap.parentPort();
    }

    /** Needs the lock. */
    public DynamicProcesses dynamic() {
        if (dynamic == null) {
            dynamic = new DynamicProcesses(bootstrap, network, progress, AllSettings.forChildren(settings()));
            guard.meetsOtherJobs = true;
        }
        return dynamic;
    }

    /**
     * Waits for all ranks to get here, and gives up everything that the rank holds. Needs the lock.
     *
     * <p>If another rank turns out to be waiting for this one, the job cannot end well, and the likely reason is an exception
     * on its way through a {@code finally} block. It must get to be seen, so then this returns, and a thread does the rest.
     */
    public void finish() {
        p2p.refuseCalls();
        progress.evictOtherThreads();
        if (dynamic != null) {
            dynamic.withdraw();
        }
        if (p2p.streams != null) {
            p2p.streams.awaitCollectives();
        }
        if (windows != null) {
            windows.abandonEpochs("Finalize");
        }
        collectives.finish();
        String statistics =
                settings().get(AllSettings.STATS) ? Statistics.of(p2p.flows(), collectives.usage(), ucx()) : null;
        if (p2p.finalization.await("Finalize", true) || !finishInBackground(statistics)) {
            tearDown(statistics);
        }
    }

    /** Has stalls reported to a test runner, again and again, with the nanoseconds for which nothing has happened. */
    public void observeStalls(ObjLongConsumer<String> observer) {
        stallObserver = observer;
    }

    /**
     * Has a task that finalizes run when the JVM shuts down, which it also does once only idle threads are left. It replaces
     * an earlier one.
     */
    public void finishAtExit(Runnable finalizer) {
        if (exitHook != null) {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        }
        exitHook = new Thread(finalizer, "rondo-finalize");
        Runtime.getRuntime().addShutdownHook(exitHook);
        guard.exitsWhenIdle = true;
    }

    /** Prints the reason and ends the whole job with this status. It never returns. */
    public void abort(int status, String reason) {
        guard.abort(status, reason);
    }

    /** For {@code rondo selftest}: has something run after the reason for an abort has been printed. */
    public void beforeAbort(Runnable action) {
        guard.beforeAbort = action;
    }

    private void tearDown(@Nullable String statistics) {
        p2p.finalization.await("Finalize", false);
        RuntimeException enqueuedFailure = p2p.streams == null ? null : p2p.streams.finish();
        network.disconnect();
        bootstrap.barrier(new Runnable() {
            @Override
            public void run() {
                progress.poll();
            }
        });
        if (statistics != null) {
            network.job.notices().say(statistics);
        }
        RondoException disagreement = collectives.unreportedDisagreement();
        RondoException loss = p2p.connections == null ? null : p2p.connections.unreportedLoss();
        collectives.close();
        p2p.close();
        guard.release();
        bootstrap.close();
        if (copies != null) {
            copies.letFinish();
        }
        if (dynamic != null) {
            dynamic.close();
        }
        if (loss != null) {
            throw loss;
        } else if (disagreement != null) {
            throw disagreement;
        } else if (enqueuedFailure != null) {
            throw enqueuedFailure;
        }
    }

    /** Returns false if the JVM is shutting down, and so would not wait for a thread. */
    private boolean finishInBackground(@Nullable String statistics) {
        Runnable rest = () -> {
            progress.enter();
            try {
                progress.evictOtherThreads();
                tearDown(statistics);
            } finally {
                progress.exit();
            }
        };
        FutureTask<?> task = new FutureTask<>(rest, true);
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> awaitQuietly(task), "rondo-await-finalize"));
        } catch (IllegalStateException shuttingDown) {
            return false;
        }
        new Thread(task, "rondo-finalize").start();
        return true;
    }

    private void awaitQuietly(FutureTask<?> rest) {
        try {
            rest.get();
        } catch (InterruptedException | ExecutionException e) {
            abort(FAILURE, "cannot finalize: " + e);
        }
    }

    /** mpirun often binds a rank to one core, where every compilation would stop it, and so its peers too. */
    private static void compileOn(BitSet spareCores) {
        if (!spareCores.isEmpty()) {
            spareCores.or(Processors.coresOf(Linux.pid()));
            Processors.moveCompilers(spareCores);
        }
    }

    private static void endWith(JobOutcome outcome) {
        ExitGuard.printFatal("rondo: " + outcome.cause());
        Linux.untrapExit();
        Runtime.getRuntime().halt(outcome.status());
    }

    private final class Trouble implements Supervisor {
        @Override
        public int rank() {
            return bootstrap.rank;
        }

        @Override
        public void fail(Throwable cause) {
            if (cause instanceof RondoException known) {
                abort(known.errorClass.code, String.valueOf(known.getMessage()));
            } else {
                String reason = "failed while moving messages, with too little heap or stack to say more";
                try {
                    StringWriter trace = new StringWriter();
                    cause.printStackTrace(new PrintWriter(trace));
                    reason = "failed while moving messages: " + trace;
                } finally {
                    abort(ErrorClass.INTERN.code, reason);
                }
            }
        }

        @Override
        public long activity() {
            long sum = p2p.activity();
            for (AlgorithmCounter algorithm : collectives.usage()) {
                sum += algorithm.calls;
            }
            return sum;
        }

        @Override
        public void stall(String wait, boolean abort) {
            guard.stall(wait + callSite() + p2p.describePending(), abort);
        }

        @Override
        public boolean observe(String wait, long quietNanos) {
            ObjLongConsumer<String> observer = stallObserver;
            if (observer != null) {
                observer.accept(wait + callSite() + p2p.describePending(), quietNanos);
            }
            return observer != null;
        }

        /** A line on the program's frame next to the outermost one of package {@code mpi}. */
        private static String callSite() {
            StackTraceElement[] frames = new Throwable().getStackTrace();
            for (int caller = frames.length - 1; caller > 0; caller--) {
                if (frames[caller - 1].getClassName().matches("mpi\\.[^.]+")) {
                    return "\n  called at " + frames[caller] + " in thread \""
                            + Thread.currentThread().getName() + "\"";
                }
            }
            return "";
        }
    }
}
