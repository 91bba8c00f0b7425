package io.rondo.bootstrap;

import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.Syntax;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.Linux;
import io.rondo.os.ProcessTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Recognises the launcher, and connects to it, by the variables that it left in the environment. */
public final class Bootstraps {
    /** Set by the built-in launcher: the path of its PMI-1 socket. */
    public static final String SOCKET_VARIABLE = "PMI_SOCKET";

    /** Set by the built-in launcher: its process id. Its ranks are its own children, and no other process is one. */
    public static final String OWNER_VARIABLE = "PMI_SOCKET_OWNER";

    /** Set for a spawned job: see {@link Bootstrap#parentPort}. */
    public static final String PARENT_VARIABLE = "PMI_PARENT_PORT";

    /** More JVMs than this on one host are a typing mistake, and would bring the host down. */
    public static final int MAX_LOCAL_RANKS = 4096;

    public static final Setting<String> PMIX_LIBRARY = new Setting<>(
            "pmix.library",
            Syntax.TEXT,
            "auto",
            "The libpmix file through which ranks reach mpirun. With auto it is the launcher's own, or else the"
                    + " system's.");

    public static final Setting<Integer> NP = new Setting<>(
            "np",
            Syntax.integer(1, MAX_LOCAL_RANKS),
            "1",
            "The size of the job that a process makes if no launcher started it. It becomes rank 0, and starts copies"
                    + " of itself on this host.");

    /** How launchers announce the size of a job, whether or not they offer a protocol that we speak. */
    private static final List<String> SIZE_VARIABLES =
            List.of("SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE");

    private Bootstraps() {}

    /** Joins the job that this process was launched into. With no launcher, or as a rank's child, it is alone. */
    public static Bootstrap connect(Settings settings, Map<String, String> variables) {
        String socket = variables.get(SOCKET_VARIABLE);
        int owner = socket == null ? 0 : number(variables, OWNER_VARIABLE);
        // A spawned command may be a script that runs java as its child.
        if (socket != null
                && (owner == Linux.parentPid() || (parentPort(variables) != null && ProcessTree.isAlive(owner)))) {
            return PmiBootstrap.introduce(PmiSocket.toPath(socket), number(variables, "PMI_RANK"), owner);
        }
        if (isOurs(variables, "PMIX_NAMESPACE")) {
            return PmixBootstrap.connect(settings);
        }
        if (isOurs(variables, "PMI_FD")) {
            return PmiBootstrap.inherit(
                    number(variables, "PMI_FD"), number(variables, "PMI_RANK"), number(variables, "PMI_SIZE"));
        }
        String port = variables.get("PMI_PORT");
        if (port != null && isOurs(variables, "PMI_PORT")) {
            return PmiBootstrap.introduce(PmiSocket.toPort(port), number(variables, "PMI_ID"), 0);
        }
        if (socket == null) {
            refuseUnknownLauncher(variables);
        } else if (!ProcessTree.isAlive(owner)) {
            removeAbandoned(Path.of(socket));
            throw ErrorClass.OTHER.error(Bootstrap.LAUNCHER_LOST);
        }
        return Singleton.create();
    }

    /** Joins the job of a built-in launcher that runs in this very process. */
    public static Bootstrap connectAsRankZero(Path socket) {
        return PmiBootstrap.introduce(PmiSocket.toPath(socket.toString()), 0, Linux.pid());
    }

    /** Whether no launcher started the process. */
    public static boolean isUnlaunched(Bootstrap bootstrap) {
        return bootstrap instanceof Singleton;
    }

    static @Nullable String parentPort(Map<String, String> variables) {
        return isOurs(variables, PARENT_VARIABLE) ? variables.get(PARENT_VARIABLE) : null;
    }

    /** A launcher that was killed before all ranks had connected leaves its socket, in a folder of its own. */
    private static void removeAbandoned(Path socket) {
        try {
            if (Files.readAttributes(socket, BasicFileAttributes.class).isOther()) {
                Files.delete(socket);
                Files.delete(socket.resolveSibling(""));
            }
        } catch (IOException e) {
            // Another rank came first.
        }
    }

    private static void refuseUnknownLauncher(Map<String, String> variables) {
        for (String name : SIZE_VARIABLES) {
            if (isOurs(variables, name) && number(variables, name) > 1) {
                throw ErrorClass.OTHER.error(
                        "this process is one of %d (%s), but its launcher offers neither PMIx nor PMI-1, so they"
                                + " cannot find each other; use srun --mpi=pmi2, srun --mpi=pmix, mpirun or rondo run",
                        number(variables, name), name);
            }
        }
    }

    /** Whether the variable is set, and not merely inherited from a rank above this process. */
    private static boolean isOurs(Map<String, String> variables, String name) {
        String value = variables.get(name);
        if (value == null) {
            return false;
        }
        for (int pid = Linux.parentPid();
                value.equals(ProcessTree.variable(pid, name));
                pid = ProcessTree.parentOf(pid)) {
            if (!ProcessTree.mappedFile(pid, "librondo.so").isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private static int number(Map<String, String> variables, String name) {
        String text = variables.getOrDefault(name, "");
        try {
            return Integer.parseUnsignedInt(text);
        } catch (NumberFormatException e) {
            throw ErrorClass.OTHER.error("the launcher's variable %s is \"%s\"; expected a number", name, text);
        }
    }

    /** The world of a process that no launcher started. */
    private static final class Singleton extends Bootstrap {
        static Bootstrap create() {
            return new Singleton();
        }

        Singleton() {
            super(0, 1);
        }

        @Override
        public List<byte[]> exchange(byte[] own) {
            return List.of(own);
        }

        @Override
        public void barrier(Runnable progress) {}
    }
}
