package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.os.CpuQuota;
import io.rondo.transport.ProcessTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * All that every rank must know of all the others: where each runs. In a large job one rank works it out for all, and
 * since launchers place ranks in regular patterns, it travels in a few hundred bytes.
 */
final class JobLayout {
    // By rank. Nodes and machines are numbered in the order of their lowest ranks.
    private final int[] nodes;
    private final int[] machines;
    private final BitSet crowded = new BitSet();

    private final List<String> nodeNames = new ArrayList<>();
    private final List<BitSet> coresByMachine = new ArrayList<>();

    private JobLayout(int size) {
        nodes = new int[size];
        machines = new int[size];
    }

    /** Works out the layout from each rank's host. */
    static JobLayout of(List<Host> hosts) {
        JobLayout layout = new JobLayout(hosts.size());
        Map<String, Integer> nodeNumbers = new HashMap<>();
        Map<String, Integer> machineNumbers = new HashMap<>();
        Map<String, Integer> ranksUnderQuota = new HashMap<>();
        int[] ranksOnMachine = new int[hosts.size()];
        for (int rank = 0; rank < hosts.size(); rank++) {
            Host host = hosts.get(rank);
            if (nodeNumbers.putIfAbsent(host.node(), nodeNumbers.size()) == null) {
                layout.nodeNames.add(host.name());
            }
            if (machineNumbers.putIfAbsent(host.machine(), machineNumbers.size()) == null) {
                layout.coresByMachine.add(new BitSet());
            }
            layout.nodes[rank] = nodeNumbers.getOrDefault(host.node(), 0);
            layout.machines[rank] = machineNumbers.getOrDefault(host.machine(), 0);
            layout.coresOfMachine(rank).or(host.cores());
            ranksOnMachine[layout.machines[rank]]++;
            for (CpuQuota quota : host.quotas()) {
                String cgroup = host.machine() + quota.cgroup();
                ranksUnderQuota.put(cgroup, ranksUnderQuota.getOrDefault(cgroup, 0) + 1);
            }
        }
        for (int rank = 0; rank < hosts.size(); rank++) {
            Host host = hosts.get(rank);
            int cores = layout.coresOfMachine(rank).cardinality();
            boolean crowded = cores > 0 && cores < ranksOnMachine[layout.machines[rank]];
            for (CpuQuota quota : host.quotas()) {
                crowded |= quota.cores() < ranksUnderQuota.getOrDefault(host.machine() + quota.cgroup(), 0);
            }
            layout.crowded.set(rank, crowded);
        }
        return layout;
    }

    ProcessTable processTable(int rank) {
        return new ProcessTable(rank, nodes, machines, nodeNames);
    }

    /** Whether a rank's machine, or a cgroup that it is in, has more ranks than cores for them. */
    boolean isCrowded(int rank) {
        return crowded.get(rank);
    }

    /** The cores that the ranks on a rank's machine have between them. */
    BitSet coresOfMachine(int rank) {
        return coresByMachine.get(machines[rank]);
    }

    /** Numbers go as differences, which repeat whether ranks are placed in blocks or in turns. */
    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (int rank = 0; rank < nodes.length; rank++) {
                out.writeInt(nodes[rank] - (rank == 0 ? 0 : nodes[rank - 1]));
                out.writeInt(machines[rank] - (rank == 0 ? 0 : machines[rank - 1]));
                out.writeBoolean(crowded.get(rank));
            }
            out.writeInt(nodeNames.size());
            for (String name : nodeNames) {
                out.writeUTF(name);
            }
            out.writeInt(coresByMachine.size());
            for (BitSet cores : coresByMachine) {
                RankAddress.write(out, cores.toByteArray());
            }
            ByteArrayOutputStream deflated = new ByteArrayOutputStream();
            try (DeflaterOutputStream deflater = new DeflaterOutputStream(deflated)) {
                bytes.writeTo(deflater);
            }
            return deflated.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static JobLayout decode(byte[] deflated, int size) {
        JobLayout layout = new JobLayout(size);
        try (InflaterInputStream inflater = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(inflater.readAllBytes()));
            for (int rank = 0; rank < size; rank++) {
                layout.nodes[rank] = in.readInt() + (rank == 0 ? 0 : layout.nodes[rank - 1]);
                layout.machines[rank] = in.readInt() + (rank == 0 ? 0 : layout.machines[rank - 1]);
                layout.crowded.set(rank, in.readBoolean());
            }
            for (int left = in.readInt(); left > 0; left--) {
                layout.nodeNames.add(in.readUTF());
            }
            for (int left = in.readInt(); left > 0; left--) {
                layout.coresByMachine.add(BitSet.valueOf(RankAddress.read(in)));
            }
            return layout;
        } catch (IOException e) {
            throw new RondoException(ErrorClass.OTHER, "rank 0 is not a Rondo rank that we understand", e);
        }
    }
}
