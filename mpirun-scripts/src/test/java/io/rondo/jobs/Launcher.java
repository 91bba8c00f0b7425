package io.rondo.jobs;

import java.util.List;

/** What starts the ranks of a {@link Job}. Each keeps its own traffic on the loopback interface. */
public enum Launcher {
    /** {@code rondo run}, or for a command its own {@code -np}. */
    BUILT_IN,
    /** Open MPI's mpirun, which speaks PMIx. */
    OPEN_MPI,
    /** MPICH's mpiexec, which speaks PMI-1. */
    HYDRA,
    /** One plain process. */
    NONE;

    /** The words that go before a rank's command line. The built-in launcher has none: it is part of the command. */
    List<String> prefix(int ranks) {
        // Debian's plain mpirun is whichever MPI was installed last, so the suffixed name comes first.
        return switch (this) {
            case OPEN_MPI ->
                List.of(
                        Programs.require("mpirun.openmpi", "mpirun").toString(),
                        "--allow-run-as-root",
                        "--oversubscribe",
                        "--mca",
                        "oob_tcp_if_include",
                        "lo",
                        "-np",
                        Integer.toString(ranks));
            case HYDRA ->
                List.of(
                        Programs.require("mpiexec.hydra").toString(),
                        "-launcher",
                        "fork",
                        "-localhost",
                        "127.0.0.1",
                        "-hosts",
                        "127.0.0.1",
                        "-n",
                        Integer.toString(ranks));
            case BUILT_IN, NONE -> List.of();
        };
    }
}
