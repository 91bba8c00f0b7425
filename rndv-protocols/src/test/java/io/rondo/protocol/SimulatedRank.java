package io.rondo.protocol;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.network.Network;
import io.rondo.network.SimulatedJob;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.JobContext;
import io.rondo.transport.cudaipc.Devices;
import java.util.Map;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;

/** One rank of a large job whose other ranks do not exist. It can plan calls, but nobody answers its messages. */
public final class SimulatedRank implements AutoCloseable {
    public final JobContext job;
    public final PointToPoint p2p;

    public SimulatedRank(int rank, int nodes, int ranksPerNode) {
        Settings settings = Settings.of(Map.of());
        Bootstrap launcher = new SimulatedJob(rank, nodes, ranksPerNode);
        ShuffledTransport.Wires wires = new ShuffledTransport.Wires();
        Network network = new Network(
                launcher,
                SimulatedJob.hostOf(rank / ranksPerNode),
                settings,
                new Notices(rank, text -> {}),
                new byte[0],
                (kind, context) -> new ShuffledTransport(kind, context, wires, 0));
        job = network.job;
        ProgressEngine progress = new ProgressEngine(
                settings,
                job.doorbells().own,
                TestCluster.supervisor(job, new AtomicReference<>(), new Phaser(1)),
                true);
        p2p = new PointToPoint(network, progress, new Devices(job, false));
    }

    @Override
    public void close() {
        p2p.progress.enter();
        p2p.close();
        p2p.progress.exit();
    }
}
