package io.rondo.dynamic;

import io.rondo.bootstrap.Application;
import io.rondo.bootstrap.Bootstrap;
import io.rondo.bootstrap.Bootstraps;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.launch.LocalJob;
import io.rondo.os.Linux;
import io.rondo.os.Processors;
import io.rondo.transport.JobContext;
import java.io.File;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Starts jobs that call back to a port. Those for this host go to the built-in launcher, which needs no free slots and tells
 * why a process did not start; only the cluster's launcher can reach other hosts.
 */
final class Spawner {
    /** The cluster's launcher may never say that a process has ended before Init. */
    private static final double REMOTE_START_SECONDS = 120;

    private static final String LATE = "the processes have not all called MPI.Init";

    private final Bootstrap bootstrap;
    private final JobContext job;
    private final String hostName;
    private final Map<String, String> variables;
    private final List<LocalJob> children = new CopyOnWriteArrayList<>();

    /** Children get these variables, which include the settings that this process had as properties. */
    Spawner(Bootstrap bootstrap, JobContext job, Map<String, String> variables) {
        this.bootstrap = bootstrap;
        this.job = job;
        this.variables = variables;
        hostName = job.processes().hostName(bootstrap.rank);
    }

    /** Blocks until the children have all called Init, and their rank 0 the port. */
    Handshake spawn(List<SpawnCommand> commands, @Nullable String portAddress)
            throws InterruptedException, SocketException {
        long total = commands.stream().mapToLong(SpawnCommand::count).sum();
        boolean remote = needsOtherHosts(commands, total);
        if (!remote && total > Bootstraps.MAX_LOCAL_RANKS) {
            throw ErrorClass.SPAWN.error(
                    "%d processes are too many for one host; the limit is %d", total, Bootstraps.MAX_LOCAL_RANKS);
        }
        Map<String, String> inherited = new HashMap<>(variables);
        System.getenv().forEach((name, value) -> {
            // The cluster's launcher starts them in its own environment, not in ours.
            if (remote && name.startsWith("UCX_")) {
                inherited.put(name, value);
            }
        });
        List<Application> applications = new ArrayList<>();
        for (SpawnCommand command : commands) {
            applications.add(command.resolve(inherited));
        }
        Deadline deadline =
                new Deadline(commands.get(0).hints(), remote ? REMOTE_START_SECONDS : Double.POSITIVE_INFINITY);
        try (Port port = Port.open(remote ? portAddress : DynamicProcesses.LOOPBACK, 0, hostName)) {
            if (remote) {
                bootstrap.spawn(applications, port.name.text());
                return port.accept(deadline, LATE);
            }
            return startHere(applications, port, deadline);
        }
    }

    /** For Finalize: this process then outlives its children, as a launcher does. */
    void letChildrenFinish() {
        for (LocalJob child : children) {
            if (!child.isOver()) {
                child.letFinish();
            }
        }
    }

    private Handshake startHere(List<Application> applications, Port port, Deadline deadline)
            throws InterruptedException {
        List<ProcessBuilder> ranks = new ArrayList<>();
        int[] numbers =
                new int[applications.stream().mapToInt(Application::count).sum()];
        for (int number = 0; number < applications.size(); number++) {
            Application application = applications.get(number);
            ProcessBuilder builder = new ProcessBuilder(application.words()).directory(new File(application.folder()));
            builder.environment().putAll(application.variables());
            builder.environment().put(Bootstraps.PARENT_VARIABLE, port.name.text());
            Arrays.fill(numbers, ranks.size(), numbers.length, number);
            ranks.addAll(Collections.nCopies(application.count(), builder));
        }
        if (bootstrap.builtInLauncher == 0 && !Bootstraps.isUnlaunched(bootstrap)) {
            // mpirun may have bound this rank to one core, which all its children would inherit through this thread.
            Processors.moveThisThread(Processors.coresOf(Linux.parentPid()));
        }
        LocalJob child = new LocalJob(ranks).numberApplications(numbers).ownedByRank(outcome -> {
            String cause = outcome.cause().isEmpty() ? "they exited without calling MPI.Init" : outcome.cause();
            if (!port.close(ErrorClass.SPAWN.error("the processes did not start: %s", cause))
                    && !outcome.cause().isEmpty()) {
                job.notices().say("a job that it spawned has failed: " + outcome.cause());
            }
        });
        children.removeIf(LocalJob::isOver);
        children.add(child.start());
        boolean started = false;
        try {
            Handshake handshake = port.accept(deadline, LATE);
            started = true;
            return handshake;
        } finally {
            if (!started) {
                child.stop();
                child.await();
            }
        }
    }

    private boolean needsOtherHosts(List<SpawnCommand> commands, long total) throws SocketException {
        boolean placed = false;
        for (SpawnCommand command : commands) {
            String hosts = command.hints().get("host");
            if (command.hints().containsKey("hostfile") || (hosts != null && !areThisHost(hosts))) {
                return true;
            }
            placed |= hosts != null;
        }
        boolean spansHosts = false;
        for (int rank = 0; rank < bootstrap.size; rank++) {
            spansHosts |= !job.processes().hostName(rank).equals(hostName);
        }
        return !placed && bootstrap.hasRoomOnOtherHosts(total, spansHosts);
    }

    /** Takes a list such as {@code node1:4,node2}. */
    private boolean areThisHost(String hosts) throws SocketException {
        List<String> own = new ArrayList<>(List.of("localhost", hostName));
        NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .forEach(address -> own.add(address.getHostAddress()));
        for (String entry : hosts.split(",", -1)) {
            String host = entry.strip().replaceFirst(":[0-9]+$", "");
            if (own.stream().noneMatch(host::equalsIgnoreCase)
                    && !host.startsWith(hostName + ".")
                    && !hostName.startsWith(host + ".")) {
                return false;
            }
        }
        return true;
    }
}
