package io.rondo.jobs;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What starts the ranks of a {@link Job}. Each keeps its own traffic on the loopback interface. */
public enum Launcher {
    /** {@code rondo run}, or for a command its own {@code -np}. */
    BUILT_IN,
    /** Open MPI's mpirun, which speaks PMIx. */
    OPEN_MPI,
    /** The mpirun of Open MPI 5 that the property mpirun5 or the variable MPIRUN5 names. */
    OPEN_MPI_5,
    /** MPICH's mpiexec, which speaks PMI-1. With {@code -ppn} it takes a second loopback address for another host. */
    HYDRA,
    /** One plain process. */
    NONE;

    /** The words that go before a rank's command line. The built-in launcher has none: it is part of the command. */
    List<String> prefix(int ranks) {
        return switch (this) {
            case OPEN_MPI -> openMpi(ranks);
            // It refuses to keep to the loopback interface while the host has another.
            case OPEN_MPI_5 ->
                Stream.concat(
                                Stream.of(Programs.requireUnshared("--net", "ip link set lo up")),
                                Stream.of(
                                        mpirun5(),
                                        "--allow-run-as-root",
                                        "--oversubscribe",
                                        "-np",
                                        Integer.toString(ranks)))
                        .toList();
            case HYDRA ->
                List.of(
                        "/usr/bin/env",
                        "HYDRA_LAUNCHER=fork", // Unlike the option, this lets a test choose another.
                        Programs.require("mpiexec.hydra").toString(),
                        "-localhost",
                        "127.0.0.1",
                        "-hosts",
                        "127.0.0.1:" + ranks + ",127.0.0.2",
                        "-n",
                        Integer.toString(ranks));
            case BUILT_IN, NONE -> List.of();
        };
    }

    private static String mpirun5() {
        String path = System.getProperty("mpirun5", System.getenv("MPIRUN5"));
        return path != null ? path : abort("Neither -Dmpirun5 nor MPIRUN5 names an mpirun of Open MPI 5");
    }

    private static List<String> openMpi(int ranks) {
        // Debian's plain mpirun may belong to another MPI, so the suffixed name comes first.
        String mpirun = Programs.require("mpirun.openmpi", "mpirun").toString();
        List<String> words = new ArrayList<>(List.of(mpirun, "--allow-run-as-root", "--oversubscribe"));
        // Release 5 refuses loopback for its daemons' channel; on one host it has no daemons to talk to.
        if (Job.command(mpirun, "--version").run().stdout().contains(") 4.")) {
            words.addAll(List.of("--mca", "oob_tcp_if_include", "lo"));
        }
        words.addAll(List.of("-np", Integer.toString(ranks)));
        return words;
    }
}
