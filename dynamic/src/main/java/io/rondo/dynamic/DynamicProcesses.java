package io.rondo.dynamic;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.network.Network;
import io.rondo.os.Linux;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.TransportKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One rank's ports, published names and spawned jobs. Every method needs the rank's lock. */
public final class DynamicProcesses implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    /** Gives a spawned process the family of its parent; see {@link NameService}. */
    private static final String FAMILY_VARIABLE = "PMI_FAMILY";

    private static final long LOOKUP_PAUSE_MILLIS = 20;

    private final Network network;
    private final Settings settings;
    private final ProgressEngine progress;
    private final String hostName;
    private final NameService names;
    private final Spawner spawner;

    /** By name. */
    private final Map<String, Port> ports = new HashMap<>();

    /** {@code settingsOfChildren} are the variables that give a spawned process the settings of this one. */
    public DynamicProcesses(
            Bootstrap bootstrap, Network network, ProgressEngine progress, Map<String, String> settingsOfChildren) {
        this.network = network;
        this.progress = progress;
        settings = network.job.settings();
        hostName = network.job.processes().hostName(bootstrap.rank);
        String inherited = bootstrap.parentPort() == null ? null : System.getenv(FAMILY_VARIABLE);
        String family = inherited != null
                ? inherited
                : Long.toHexString(network.foreign().idOf(0).job());
        names = new NameService(nameFolders(), family);
        Map<String, String> variables = new HashMap<>(settingsOfChildren);
        variables.put(FAMILY_VARIABLE, family);
        spawner = new Spawner(bootstrap, network.job, variables);
    }

    /** Returns the port's name. */
    public String openPort(Map<String, String> hints) {
        String number = hints.getOrDefault("ip_port", "0").strip();
        if (!number.matches("[0-9]{1,5}") || Integer.parseInt(number) > 0xffff) {
            throw ErrorClass.INFO_VALUE.error("ip_port is \"%s\"; expected a number up to 65535", number);
        }
        Port port = Port.open(hints.getOrDefault("ip_address", portAddress()), Integer.parseInt(number), hostName);
        ports.put(port.name.text(), port);
        return port.name.text();
    }

    public void closePort(@Nullable String name) {
        Port port = ownPort(name);
        ports.remove(port.name.text());
        port.close();
    }

    public Meeting accept(@Nullable String name, Map<String, String> hints) {
        return new Meeting(progress, "accept", () -> {
            Port port = ownPort(name);
            Deadline deadline = new Deadline(hints);
            return BlockingCall.run(
                    progress,
                    "accept",
                    "a connection to " + port.name,
                    () -> port.accept(deadline, "nobody connected to " + port.name));
        });
    }

    public Meeting connect(@Nullable String name, Map<String, String> hints, String call) {
        return new Meeting(progress, call, () -> {
            PortName port = PortName.parse(String.valueOf(name));
            Deadline deadline = new Deadline(hints);
            return BlockingCall.run(
                    progress, call, "an accept at " + port, () -> Handshake.connect(port, hostName, deadline));
        });
    }

    /** Only the root asks for the commands. */
    public Meeting spawn(Supplier<List<SpawnCommand>> commands, String call) {
        return new Meeting(progress, call, () -> {
            List<SpawnCommand> given = commands.get();
            try {
                return BlockingCall.run(
                        progress,
                        call,
                        "the new processes to call MPI.Init",
                        () -> spawner.spawn(given, portAddress()));
            } catch (RondoException e) {
                throw new RondoException(ErrorClass.SPAWN, String.valueOf(e.getMessage()));
            }
        });
    }

    public void publish(String service, String port) {
        BlockingCall.run(progress, "publishName", "the file system", () -> {
            names.publish(service, port);
            return true;
        });
    }

    public void unpublish(String service, String port) {
        BlockingCall.run(progress, "unpublishName", "the file system", () -> {
            names.unpublish(service, port);
            return true;
        });
    }

    public String lookUp(String service, Map<String, String> hints) {
        Deadline deadline = new Deadline(hints, 0);
        return BlockingCall.run(progress, "lookupName", "\"" + service + "\" to be published", () -> {
            String port;
            while ((port = names.lookUp(service)) == null) {
                if (deadline.hasPassed()) {
                    throw ErrorClass.NAME.error("\"%s\" is not published", service);
                }
                Thread.sleep(LOOKUP_PAUSE_MILLIS);
            }
            return port;
        });
    }

    /** Takes back the names and closes the ports, so that nobody calls a job that is in Finalize. */
    public void withdraw() {
        names.close();
        ports.values().forEach(Port::close);
        ports.clear();
    }

    /** For the end of Finalize. */
    @Override
    public void close() {
        spawner.letChildrenFinish();
    }

    private Port ownPort(@Nullable String name) {
        PortName parsed = PortName.parse(String.valueOf(name));
        Port port = ports.get(parsed.text());
        if (port == null) {
            throw ErrorClass.PORT.error("%s has been closed, or was opened by another process", parsed);
        }
        return port;
    }

    /** Null for all addresses. A port does not listen to hosts that the job could not exchange messages with. */
    private @Nullable String portAddress() {
        String chosen = settings.get(DynamicSettings.PORT_ADDRESS);
        if (!chosen.equals("auto")) {
            return chosen;
        }
        return !network.allows(TransportKind.UCX) || "lo".equals(System.getenv("UCX_NET_DEVICES")) ? LOOPBACK : null;
    }

    /** A cluster's hosts share the home folder. Neither place depends on a variable, in which two jobs might differ. */
    private List<Path> nameFolders() {
        String chosen = settings.get(DynamicSettings.NAME_FOLDER);
        if (!chosen.equals("auto")) {
            return List.of(Path.of(chosen).toAbsolutePath());
        }
        List<Path> folders = new ArrayList<>();
        Path home = Path.of(System.getProperty("user.home", ""));
        if (home.isAbsolute() && home.toFile().isDirectory()) {
            folders.add(home.resolve(".cache/rondo-names"));
        }
        folders.add(Path.of("/tmp/rondo-names-" + Linux.userId()));
        return folders;
    }
}
