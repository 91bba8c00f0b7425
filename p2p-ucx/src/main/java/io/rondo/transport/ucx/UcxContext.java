package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import java.util.List;
import java.util.regex.Pattern;

/** UCX, loaded and started: the devices that it found, and the memory registered with them. */
final class UcxContext implements AutoCloseable {
    private static final Runtime.Version OLDEST = Runtime.Version.parse("1.13");
    private static final Pattern RESOURCE = Pattern.compile("resource +\\d+ .* (\\S+/\\S+)$", Pattern.MULTILINE);

    private final long handle;

    private UcxContext(long handle) {
        this.handle = handle;
    }

    /** One at a time, because the environment belongs to the whole process. */
    static synchronized UcxContext open(Settings settings, int ranks, int localRanks) {
        UcxEnvironment.changes(System.getenv()).forEach(Ucp::setVariable);
        String problem = Ucp.load(settings.get(UcxSettings.LIBRARY));
        if (problem == null && !isAtLeast(OLDEST)) {
            problem = "found version " + Ucp.version();
        }
        if (problem != null) {
            throw ErrorClass.OTHER.error(
                    "cannot load UCX (%s); install UCX %s or later, or set %s to the path of its libucp",
                    problem, OLDEST, UcxSettings.LIBRARY.variable());
        }
        return new UcxContext(Ucp.require(
                Ucp.createContext(ranks, localRanks),
                "start (check UCX_TLS, UCX_NET_DEVICES and its other variables)"));
    }

    /** Whether the loaded UCX is this release or a later one. */
    static boolean isAtLeast(Runtime.Version release) {
        String[] parts = Ucp.version().split("\\.", -1);
        int major = Integer.parseInt(parts[0]);
        return major == release.feature() ? Integer.parseInt(parts[1]) >= release.interim() : major > release.feature();
    }

    /** What UCX may use, each as transport/device, such as {@code rc_mlx5/mlx5_0:1}. */
    List<String> resources() {
        return RESOURCE.matcher(Ucp.printContext(handle))
                .results()
                .map(line -> line.group(1))
                .toList();
    }

    static boolean hasRdma(List<String> resources) {
        return resources.stream().anyMatch(resource -> resource.matches("(rc_|dc_|srd).*"));
    }

    boolean supportsCuda() {
        return Ucp.supportsCuda(handle);
    }

    UcxWorker createWorker() {
        return new UcxWorker(Ucp.require(Ucp.createWorker(handle), "create a worker"));
    }

    long register(Memory memory) {
        return Ucp.require(
                Ucp.register(handle, memory.address(), memory.size()), "register send buffers (check ulimit -l)");
    }

    void unregister(long registration) {
        Ucp.unregister(handle, registration);
    }

    @Override
    public void close() {
        Ucp.destroyContext(handle);
    }
}
