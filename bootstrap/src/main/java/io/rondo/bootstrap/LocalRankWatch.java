package io.rondo.bootstrap;

import io.rondo.os.Linux;
import io.rondo.os.ProcessTree;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notices a rank of this host whose exit the launcher overlooks, by counting the children of the launcher's daemon.
 * Hydra overlooks any exit before Init, mpirun an early one with status 0, and srun by default every one. On the host
 * of Hydra's mpiexec it also notices that all ranks of another host have ended.
 */
final class LocalRankWatch {
    /** A daemon may still be starting ranks, so the same shortfall must be seen this often in a row. */
    private static final int CONFIRMATIONS = 7;

    private final int jobSize;
    private volatile boolean allJoined;

    /** The parent of this host's ranks, once it has been sought; 0 if there is none. */
    private int daemonPid = -1;

    /** How many ranks it starts, and the variable in which it numbers them. */
    private int expected;

    private String indexVariable = "";
    private List<Integer> present = List.of();
    private int shortfalls;
    private int turn;

    /** In a job of one it finds nothing. */
    LocalRankWatch(int rank, int jobSize) {
        this.jobSize = jobSize;
        turn = rank;
    }

    /** Every rank has reached Init, so from now on most launchers keep watch themselves. */
    void allJoined() {
        allJoined = true;
    }

    /** Looks once more, and says which rank has ended, or null. One thread calls this, a few times a second. */
    @Nullable
    String missingRank() {
        if (daemonPid < 0) {
            findDaemon();
        }
        if (hasHydraLost("hydra_pmi_proxy")) {
            return "the ranks of another host exited without calling MPI.Init";
        }
        boolean launcherWatches = allJoined && !indexVariable.startsWith("SLURM");
        if (expected < 2 || expected > jobSize || launcherWatches || sampledRankIsAlive()) {
            return null;
        }
        List<Integer> before = present;
        present = ProcessTree.children(daemonPid).stream()
                .filter(ProcessTree::isAlive)
                .toList();
        // We are there ourselves, so an empty list only means that /proc is closed to us.
        boolean tooFew = !present.isEmpty() && present.size() < expected && present.size() <= before.size();
        shortfalls = tooFew ? shortfalls + 1 : 0;
        if (shortfalls < CONFIRMATIONS) {
            return null;
        }
        return (expected == jobSize ? "rank " : "this host's local rank ")
                + firstMissing()
                + (allJoined ? " ended before MPI.Finalize" : " exited without calling MPI.Init");
    }

    /** As {@link Bootstrap#suspicion}, after {@link #missingRank}. An ssh may also have left its command running. */
    @Nullable
    String suspicion() {
        return hasHydraLost("ssh")
                ? "the ssh to another host has ended: its ranks may have exited without calling MPI.Init"
                : null;
    }

    /**
     * Whether a program that Hydra's mpiexec has started for a host has ended before Init. Hydra reaps none until the job is
     * over. One rank looks, and none of a spawned job, where the program might be that of an earlier job.
     */
    private boolean hasHydraLost(String program) {
        if (allJoined
                || expected >= jobSize
                || !indexVariable.equals("MPI_LOCALRANKID")
                || !"0".equals(System.getenv(indexVariable))
                || System.getenv("PMI_SPAWNED") != null) {
            return false;
        }
        int launcher = ProcessTree.parentOf(daemonPid);
        return ProcessTree.status(launcher, "Name").startsWith("mpi")
                && ProcessTree.children(launcher).stream()
                        .anyMatch(pid -> ProcessTree.status(pid, "Name").equals(program) && !ProcessTree.isAlive(pid));
    }

    private void findDaemon() {
        daemonPid = Linux.parentPid();
        while (daemonPid > 0 && !recognise(ProcessTree.status(daemonPid, "Name"))) {
            daemonPid = ProcessTree.parentOf(daemonPid);
        }
    }

    private boolean recognise(String program) {
        switch (program) {
            case "hydra_pmi_proxy" -> {
                indexVariable = "MPI_LOCALRANKID";
                expected = numberOrMinusOne(System.getenv("MPI_LOCALNRANKS"));
            }
            case "slurmstepd", "slurmstepd-wlm" -> {
                indexVariable = "SLURM_LOCALID";
                expected = System.getenv().getOrDefault("SLURM_GTIDS", "").split(",", -1).length;
            }
            case "mpirun", "mpiexec", "mpirun.openmpi", "mpiexec.openmpi", "orterun", "orted", "prterun", "prted" -> {
                indexVariable = "OMPI_COMM_WORLD_LOCAL_RANK";
                expected = numberOrMinusOne(System.getenv("OMPI_COMM_WORLD_LOCAL_SIZE"));
            }
            default -> {}
        }
        return !indexVariable.isEmpty();
    }

    /** Looks at one rank only, so as not to disturb a running job. The other ranks look at others. */
    private boolean sampledRankIsAlive() {
        if (present.size() < expected) {
            return false;
        }
        return ProcessTree.isAlive(present.get(Math.floorMod(++turn, present.size())));
    }

    private int firstMissing() {
        BitSet seen = new BitSet();
        for (int pid : present) {
            int index = numberOrMinusOne(ProcessTree.variable(pid, indexVariable));
            if (index >= 0 && index < expected) {
                seen.set(index);
            }
        }
        return seen.nextClearBit(0);
    }

    private static int numberOrMinusOne(@Nullable String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return -1;
        }
    }
}
