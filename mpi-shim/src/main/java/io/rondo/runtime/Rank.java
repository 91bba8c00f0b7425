package io.rondo.runtime;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.bootstrap.Bootstraps;
import io.rondo.collective.Collectives;
import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.network.Host;
import io.rondo.network.Network;
import io.rondo.os.Linux;
import io.rondo.os.Processors;
import io.rondo.progress.Alarms;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.ProgressSettings;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.Devices;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.BitSet;
import java.util.concurrent.locks.LockSupport;

/** One process's part in a job, from Init to Finalize. */
public final class Rank {
    private static final int FAILURE = 1;

    /** How long the others leave it to rank 0 to report a failure to start, which they most often share with it. */
    private static final long DEFERENCE_NANOS = 1_500_000_000;

    private final Bootstrap bootstrap;
    private final ExitGuard guard;
    private final Network network;
    private final ProgressEngine progress;
    private final PointToPoint p2p;
    private final Collectives collectives;

    private Rank(Bootstrap bootstrap, ExitGuard guard, Settings settings, Notices notices, boolean multithreaded) {
        this.bootstrap = bootstrap;
        this.guard = guard;
        for (String warning : settings.check(AllSettings.ALL)) {
            if (bootstrap.rank() == 0) {
                notices.say(warning);
            }
        }
        guard.limitStart(settings.get(ProgressSettings.STALL_TIMEOUT), settings.get(ProgressSettings.STALL_ABORT));
        network = new Network(bootstrap, Host.local(), settings, notices, Network.Opener.REAL);
        guard.started();
        if (settings.get(AllSettings.COMPILE_ON_SPARE_CORES)) {
            compileOn(network.spareCores());
        }
        JCudaNatives.prepare();
        JobContext job = network.job();
        progress = new ProgressEngine(
                settings, job.doorbells().own(), new Trouble(), multithreaded, network.isOversubscribed());
        p2p = new PointToPoint(network, progress, new Devices(job, network.allows(TransportKind.CUDA_IPC)));
        collectives = new Collectives(job, p2p);
    }

    /**
     * Joins the job that this process was launched into. If that fails, it says why and ends the job: no error handler
     * exists yet, and the other ranks would wait for this one.
     */
    public static Rank start(boolean multithreaded) {
        Settings settings = Settings.ofProcess();
        Bootstrap bootstrap = connect(settings);
        Notices notices = new Notices(bootstrap.rank(), System.err::println);
        ExitGuard guard = ExitGuard.install(bootstrap, notices);
        try {
            return new Rank(bootstrap, guard, AllSettings.withTuningFile(settings), notices, multithreaded);
        } catch (RondoException e) {
            if (bootstrap.rank() != 0) {
                LockSupport.parkNanos(DEFERENCE_NANOS);
            }
            guard.abort(FAILURE, "cannot start: " + e.getMessage());
            throw e;
        }
    }

    public PointToPoint p2p() {
        return p2p;
    }

    public ProgressEngine progress() {
        return progress;
    }

    public Collectives collectives() {
        return collectives;
    }

    public ProcessTable processes() {
        return network.job().processes();
    }

    public Settings settings() {
        return network.job().settings();
    }

    public Notices notices() {
        return network.job().notices();
    }

    /** Whether this node has more ranks than they have cores between them. */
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
        p2p.table().reconfigure(choices);
        collectives.reconfigure(choices);
    }

    /** Which of the launcher's command lines started this rank, or -1 if it does not say. */
    public int applicationNumber() {
        return bootstrap.applicationNumber();
    }

    /** Waits for all ranks to get here, and gives up everything that the rank holds. */
    public void finish() {
        progress.enter();
        try {
            String statistics = settings().get(AllSettings.STATS)
                    ? Statistics.of(p2p.traffic().flows(), collectives.usage())
                    : null;
            p2p.quiesce("Finalize");
            network.disconnect();
            bootstrap.barrier(progress::poll);
            if (statistics != null) {
                notices().say(statistics);
            }
            collectives.close();
            p2p.close();
            guard.release();
            bootstrap.close();
        } finally {
            progress.exit();
        }
    }

    /** Prints the reason and ends the whole job with this status. It never returns. */
    public void abort(int status, String reason) {
        guard.abort(status, reason);
    }

    /** mpirun often binds a rank to one core, where every compilation would stop it, and so its peers too. */
    private static void compileOn(BitSet spareCores) {
        if (!spareCores.isEmpty()) {
            spareCores.or(Processors.coresOf(Linux.pid()));
            Processors.moveCompilers(spareCores);
        }
    }

    private static Bootstrap connect(Settings settings) {
        try {
            return Bootstraps.connect(settings);
        } catch (RondoException e) {
            System.out.flush();
            System.err.println("rondo: cannot start: " + e.getMessage());
            Runtime.getRuntime().halt(FAILURE);
            throw e;
        }
    }

    private final class Trouble implements Alarms {
        @Override
        public void fail(Throwable cause) {
            if (cause instanceof RondoException known) {
                abort(known.errorClass().code(), String.valueOf(known.getMessage()));
            } else {
                StringWriter trace = new StringWriter();
                cause.printStackTrace(new PrintWriter(trace));
                abort(ErrorClass.INTERN.code(), "failed while moving messages: " + trace);
            }
        }

        @Override
        public void stall(String wait, boolean abort) {
            guard.stall(wait + p2p.describePending(), abort);
        }
    }
}
