package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** UCX, loaded and started: the devices that it found, and the memory registered with them. */
record UcxContext(long handle) implements AutoCloseable {
    private static final Runtime.Version OLDEST = Runtime.Version.parse("1.13");
    private static final Pattern RESOURCE = Pattern.compile("resource +\\d+ .* (\\S+/\\S+)$", Pattern.MULTILINE);

    /** One at a time, because the environment belongs to the whole process. */
    static synchronized UcxContext open(Settings settings, int ranks, int localRanks) {
        environmentChanges(System.getenv()).forEach(Ucp::setVariable);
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

    /**
     * The variables to set before UCX loads, given the environment that the user made. UCX acts on some in its constructor,
     * before any call could.
     */
    static Map<String, String> environmentChanges(Map<String, String> given) {
        Map<String, String> changes = new HashMap<>();
        if (!given.getOrDefault("UCX_MEM_EVENTS", "n").matches("(?i)y|yes|on|1")) {
            // UCX would rewrite the code of mmap and its kin while the JVM's other threads run it.
            changes.put("UCX_MEM_EVENTS", "n");
            // That cache learns of device allocations only through those hooks.
            changes.put("UCX_MEMTYPE_CACHE", "n");
        }
        // Arrays travel in frames, which are eager messages, and should get as many rails as direct buffers.
        if (!given.containsKey("UCX_MAX_EAGER_LANES")) {
            changes.put(
                    "UCX_MAX_EAGER_RAILS",
                    given.getOrDefault("UCX_MAX_RNDV_RAILS", given.getOrDefault("UCX_MAX_RNDV_LANES", "2")));
        }
        changes.keySet().removeAll(given.keySet());

        // The rest is not the user's to change. The JVM raises SIGSEGV in normal running, and shuts down on SIGHUP.
        changes.put("UCX_ERROR_SIGNALS", "");
        changes.put("UCX_DEBUG_SIGNO", "0");
        // The user's threshold is obeyed by the protocols above us, in spellings that UCX rejects. What they hand to
        // UCX must wait at the sender until it is asked for, unless it is hardly larger than its announcement.
        changes.put("UCX_RNDV_THRESH", "1k");
        // A flush is to tell whether our bytes have left. By endpoints it would also ask each peer for an answer,
        // and UCX 1.13 crashes on such a question while a socket is being connected.
        changes.put("UCX_FLUSH_WORKER_EPS", "n");
        return changes;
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

    @Override
    public void close() {
        Ucp.destroyContext(handle);
    }
}
