package io.rondo.protocol;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.network.Host;
import io.rondo.network.Network;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.Supervisor;
import io.rondo.transport.JobContext;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.Devices;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a job whose ranks are threads of this JVM. The first failure of any rank, or a long stall, fails the test. */
public final class TestCluster {
    private final int size;
    private final List<Map<String, String>> environments = new ArrayList<>();
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private int[] nodes;
    private @Nullable Long seed;
    private BiFunction<Settings, Integer, byte[]> attachments = (settings, ranks) -> new byte[0];
    private Function<JobContext, Devices> devices = job -> new Devices(job, true);

    /** What each rank does. It runs inside {@link ProgressEngine#enter}. */
    @FunctionalInterface
    public interface Body {
        void run(JobContext job, PointToPoint p2p) throws Exception;
    }

    private TestCluster(int size) {
        this.size = size;
        this.nodes = new int[size];
        for (int rank = 0; rank < size; rank++) {
            environments.add(new HashMap<>(Map.of("RONDO_STALL_TIMEOUT", "40", "RONDO_STALL_ABORT", "1")));
        }
    }

    /** Ranks on one node, over the real shared-memory transport. */
    public static TestCluster of(int ranks) {
        return new TestCluster(ranks);
    }

    /** Uses a transport that delivers at random across peers instead. */
    public TestCluster seed(long value) {
        seed = value;
        return this;
    }

    /** Places each rank on a node. Between nodes frames always take the random transport. */
    public TestCluster nodes(int... nodeOfEachRank) {
        nodes = nodeOfEachRank.clone();
        return this;
    }

    public TestCluster setting(String name, String value) {
        environments.forEach(environment -> environment.put(name, value));
        return this;
    }

    public TestCluster setting(int rank, String name, String value) {
        environments.get(rank).put(name, value);
        return this;
    }

    /** Has each rank's thread make the attachment to its address from its settings and the job's size. */
    public TestCluster attachments(BiFunction<Settings, Integer, byte[]> factory) {
        attachments = factory;
        return this;
    }

    public TestCluster devices(Function<JobContext, Devices> factory) {
        devices = factory;
        return this;
    }

    /** What the ranks told their user. */
    public List<String> notices() {
        return List.copyOf(notices);
    }

    public TestCluster run(Body body) {
        Phaser phaser = new Phaser(size);
        byte[][] posted = new byte[size][];
        ShuffledTransport.Wires wires = new ShuffledTransport.Wires();
        AtomicReference<@Nullable AssertionError> failure = new AtomicReference<>();
        List<Thread> threads = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            Bootstrap bootstrap = new ThreadBootstrap(rank, phaser, posted);
            Thread thread = new Thread(() -> {
                try {
                    runRank(bootstrap, wires, phaser, body);
                } catch (Exception | Error e) {
                    String where = "rank " + bootstrap.rank + " of " + size + ", seed " + seed + ": " + e;
                    failure.compareAndSet(null, new AssertionError(where, e));
                    phaser.forceTermination();
                }
            });
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
        join(threads, phaser);
        AssertionError first = failure.get();
        if (first != null) {
            throw first;
        }
        return this;
    }

    private void runRank(Bootstrap bootstrap, ShuffledTransport.Wires wires, Phaser phaser, Body body)
            throws Exception {
        int rank = bootstrap.rank;
        Settings settings = Settings.of(environments.get(rank));
        String name = "node" + nodes[rank];
        Host host = new Host(name, name, name, new BitSet(), List.of());
        Network network = new Network(
                bootstrap,
                host,
                settings,
                new Notices(rank, notices::add),
                attachments.apply(settings, size),
                (kind, job) -> seed == null && kind == TransportKind.SHM
                        ? Network.Opener.REAL.open(kind, job)
                        : new ShuffledTransport(kind, job, wires, seed == null ? 0 : seed));
        JobContext job = network.job;
        AtomicReference<PointToPoint> started = new AtomicReference<>();
        ProgressEngine progress =
                new ProgressEngine(settings, job.doorbells().own, supervisor(job, started, phaser), true);
        PointToPoint p2p = new PointToPoint(network, progress, devices.apply(job));
        started.set(p2p);
        progress.enter();
        body.run(job, p2p);
        p2p.finalization.await("the end of the test", false);
        bootstrap.barrier(progress::poll);
        if (!phaser.isTerminated()) {
            p2p.close();
        }
        progress.exit();
    }

    static Supervisor supervisor(JobContext job, AtomicReference<PointToPoint> p2p, Phaser phaser) {
        return new Supervisor() {
            @Override
            public int rank() {
                return job.processes().rank;
            }

            @Override
            public long activity() {
                if (phaser.isTerminated()) {
                    throw new IllegalStateException("another rank failed");
                }
                return p2p.get().activity();
            }

            @Override
            public void fail(Throwable cause) {
                // The engine rethrows it, which fails the rank.
            }

            @Override
            public void stall(String wait, boolean abort) {
                String report = wait + p2p.get().describePending();
                job.notices().say(report);
                if (abort) {
                    throw new AssertionError(report);
                }
            }
        };
    }

    private static void join(List<Thread> threads, Phaser phaser) {
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            phaser.forceTermination();
            throw new AssertionError("the test ran out of time", e);
        }
    }
}
