package io.rondo.bootstrap;

import io.rondo.os.Linux;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notices a rank of this host whose exit the launcher overlooks, by counting the children of the launcher's daemon.
 * Hydra overlooks any exit before Init, mpirun an early one with status 0, and srun by default every one.
 */
final class LocalRankWatch {
    /** A daemon may still be starting ranks, so the same shortfall must be seen this often in a row. */
    private static final int CONFIRMATIONS = 7;

    /** The process that is the parent of a host's ranks, and the variables that it sets for each. */
    private enum Daemon {
        HYDRA("MPI_LOCALRANKID", "MPI_LOCALNRANKS"),
        OPEN_MPI("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
        SLURM("SLURM_LOCALID", "SLURM_GTIDS");

        private final String indexVariable;
        private final String countVariable;

        Daemon(String indexVariable, String countVariable) {
            this.indexVariable = indexVariable;
            this.countVariable = countVariable;
        }

        static @Nullable Daemon named(String program) {
            return switch (program) {
                case "hydra_pmi_proxy" -> HYDRA;
                case "slurmstepd", "slurmstepd-wlm" -> SLURM;
                case "mpirun", "mpiexec", "mpirun.openmpi", "mpiexec.openmpi", "orterun", "orted", "prterun", "prted" ->
                    OPEN_MPI;
                default -> null;
            };
        }

        /** How many ranks it starts, or 0 if it does not say. */
        int count(Map<String, String> variables) {
            String text = variables.getOrDefault(countVariable, "");
            if (this == SLURM) {
                return text.split(",", -1).length;
            }
            return Math.max(0, numberOrMinusOne(text));
        }
    }

    private final int jobSize;
    private volatile boolean allJoined;
    private boolean searched;
    private @Nullable Daemon daemon;
    private int daemonPid;
    private int expected;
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
        if (!searched) {
            findDaemon();
        }
        if (daemon == null
                || expected < 2
                || expected > jobSize
                || (allJoined && daemon != Daemon.SLURM)
                || sampledRankIsAlive()) {
            return null;
        }
        List<Integer> before = present;
        present = ProcessTree.liveChildren(daemonPid);
        // We are there ourselves, so an empty list only means that /proc is closed to us.
        boolean tooFew = !present.isEmpty() && present.size() < expected && present.size() <= before.size();
        shortfalls = tooFew ? shortfalls + 1 : 0;
        if (shortfalls < CONFIRMATIONS) {
            return null;
        }
        return (expected == jobSize ? "rank " : "this host's local rank ")
                + firstMissing(daemon)
                + (allJoined ? " ended before MPI.Finalize" : " exited without calling MPI.Init");
    }

    private void findDaemon() {
        searched = true;
        for (int pid = Linux.parentPid(); pid > 0; pid = ProcessTree.parentOf(pid)) {
            daemon = Daemon.named(ProcessTree.name(pid));
            if (daemon != null) {
                daemonPid = pid;
                expected = daemon.count(System.getenv());
                return;
            }
        }
    }

    /** Looks at one rank only, so as not to disturb a running job. The other ranks look at others. */
    private boolean sampledRankIsAlive() {
        if (present.size() < expected) {
            return false;
        }
        return ProcessTree.isAlive(present.get(Math.floorMod(++turn, present.size())));
    }

    private int firstMissing(Daemon parent) {
        BitSet seen = new BitSet();
        for (int pid : present) {
            int index = numberOrMinusOne(ProcessTree.variable(pid, parent.indexVariable));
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
