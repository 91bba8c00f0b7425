package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * UCX, loaded and started: the devices that it found, and the memory registered with them.
 *
 * @param wakesUp whether its workers have an event descriptor
 */
record UcxContext(long handle, boolean wakesUp) implements AutoCloseable {
    private static final Runtime.Version OLDEST = Runtime.Version.parse("1.13");
    private static final Runtime.Version FIRST_TO_SKIP_SLOW_EAGER_RAILS = Runtime.Version.parse("1.16");
    private static final Runtime.Version FIRST_WITH_FRAGMENTS_ON_GPUS = Runtime.Version.parse("1.18");
    private static final String FRAGMENT_MEMORY = "UCX_RNDV_FRAG_MEM_TYPES";
    private static final String EAGER_RAILS = "UCX_MAX_EAGER_RAILS";
    private static final String TCP_SEGMENT = "UCX_TCP_TX_SEG_SIZE";
    private static final Pattern RESOURCE = Pattern.compile("resource +\\d+ .* (\\S+/\\S+)$", Pattern.MULTILINE);
    private static final Pattern TRANSPORTS = Pattern.compile("^UCX_TLS=(.*)$", Pattern.MULTILINE);

    /**
     * One at a time, because the environment belongs to the whole process.
     *
     * @param localRanks those on this machine
     * @param inContainers whether some of them cannot open our memory
     */
    static synchronized UcxContext open(Settings settings, int ranks, int localRanks, boolean inContainers) {
        Map<String, String> changes = environmentChanges(System.getenv());
        changes.forEach(Ucp::setVariable);
        String problem = Ucp.load(settings.get(UcxSettings.LIBRARY));
        if (problem == null && !isAtLeast(OLDEST)) {
            problem = "found version " + Ucp.version();
        }
        if (problem != null) {
            throw ErrorClass.OTHER.error(
                    "cannot load UCX (%s); install UCX %s or later, or set %s to the path of its libucp",
                    problem, OLDEST, UcxSettings.LIBRARY.variable());
        }
        if (isAtLeast(FIRST_WITH_FRAGMENTS_ON_GPUS) && !System.getenv().containsKey(FRAGMENT_MEMORY)) {
            // To weigh them, UCX allocates and frees GPU memory as it connects. CUDA makes that wait for all streams,
            // of which one may be waiting for this very connection.
            Ucp.setVariable(FRAGMENT_MEMORY, "host");
        }
        if (inContainers) {
            Matcher given = TRANSPORTS.matcher(Ucp.printSettings());
            Ucp.setVariable("UCX_TLS", betweenContainers(given.find() ? given.group(1) : "all"));
        }
        Optional<Boolean> wakeup = settings.get(UcxSettings.WAKEUP);
        UcxContext context = create(ranks, localRanks, wakeup.orElse(true));
        // Some choices depend on the devices, which only a context tells.
        List<String> resources = context.resources();
        if (hasTcp(resources)
                && !System.getenv().containsKey(TCP_SEGMENT)
                && !System.getenv().containsKey("UCX_TCP_RX_SEG_SIZE")) {
            // UCX makes a system call for each segment, of 8 KiB unless told otherwise, and accepts this much from any
            // peer.
            Ucp.setVariable(TCP_SEGMENT, "64k");
        }
        boolean wakesUp = wakeup.orElse(!lacksEvents(resources));
        String wanted = changes.getOrDefault(EAGER_RAILS, "");
        String rails =
                isAtLeast(FIRST_TO_SKIP_SLOW_EAGER_RAILS) ? wanted : withinAdapters(wanted, resources, inContainers);
        if (wakesUp == context.wakesUp && rails.equals(wanted)) {
            return context;
        }
        context.close();
        if (!rails.equals(wanted)) {
            Ucp.setVariable(EAGER_RAILS, rails);
        }
        return create(ranks, localRanks, wakesUp);
    }

    private static UcxContext create(int ranks, int localRanks, boolean wakesUp) {
        long handle = Ucp.createContext(ranks, localRanks, wakesUp);
        return new UcxContext(
                Ucp.require(handle, "start (check UCX_TLS, UCX_NET_DEVICES and its other variables)"), wakesUp);
    }

    /**
     * A value of UCX_TLS without cma and posix. Both need the right to trace the peer, which does not cross a user
     * namespace, and old UCX finds that out only by failing. Its sysv still shares memory where containers allow it.
     */
    static String betweenContainers(String transports) {
        if (transports.equals("all") || transports.startsWith("^")) {
            return transports.equals("all") ? "^cma,posix" : transports + ",cma,posix";
        }
        List<String> kept = new ArrayList<>();
        for (String name : transports.split(",", -1)) {
            String replaced = name.matches("sm|shm|mm|\\\\?posix") ? "sysv" : name;
            if (!replaced.matches("\\\\?cma") && !kept.contains(replaced)) {
                kept.add(replaced);
            }
        }
        return String.join(",", kept);
    }

    /**
     * No more rails than adapters, where TCP would be the slower way to some peers. Old UCX makes up the number with it,
     * beside RDMA or shared memory, and then waits for it.
     */
    static String withinAdapters(String rails, List<String> resources, boolean inContainers) {
        boolean rdma = hasRdma(resources);
        long adapters = resources.stream()
                .filter(resource -> rdma ? hasRdma(List.of(resource)) : resource.matches("tcp/(?!lo$).*"))
                .map(resource -> resource.substring(resource.indexOf('/')))
                .distinct()
                .count();
        boolean mixes = rdma || inContainers;
        return mixes && rails.matches("\\d{1,9}") ? "" + Math.max(1, Math.min(adapters, Long.parseLong(rails))) : rails;
    }

    static boolean hasTcp(List<String> resources) {
        return resources.stream().anyMatch(resource -> resource.startsWith("tcp/"));
    }

    /** Asked for wake-up, UCX would pass over these adapters without a word, and use TCP: AWS EFA, and Cray's Aries. */
    static boolean lacksEvents(List<String> resources) {
        return resources.stream().anyMatch(resource -> resource.matches("(srd|ugni_).*"));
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
                    EAGER_RAILS,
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
