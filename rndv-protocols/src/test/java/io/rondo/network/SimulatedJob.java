package io.rondo.network;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.diagnostics.RondoVersion;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A launcher for one rank of a large job, which makes up the others in that one's image, placed in blocks. */
public final class SimulatedJob extends Bootstrap {
    private final List<Host> hosts;
    private int exchanges;

    public SimulatedJob(int rank, int nodes, int ranksPerNode) {
        super(rank, nodes * ranksPerNode);
        hosts = IntStream.range(0, size)
                .mapToObj(peer -> hostOf(peer / ranksPerNode))
                .toList();
    }

    public static Host hostOf(int node) {
        String name = "node" + node;
        return new Host(name, name, name, new BitSet(), List.of());
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        if (exchanges++ > 0) {
            return Collections.nCopies(size, JobLayout.of(hosts).encode());
        }
        RankAddress model = RankAddress.decode(own, rank, RondoVersion.VERSION);
        return hosts.stream()
                .map(host -> new RankAddress(
                                model.version(), host, model.transports(), model.doorbell(), model.attachment())
                        .encode())
                .toList();
    }

    @Override
    public void barrier(Runnable progress) {}
}
