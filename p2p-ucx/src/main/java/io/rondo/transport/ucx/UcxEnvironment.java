package io.rondo.transport.ucx;

import java.util.HashMap;
import java.util.Map;

/** The variables that UCX must find when it loads. It acts on some in its constructor, before any call could. */
final class UcxEnvironment {
    private UcxEnvironment() {}

    /** What to set, given the environment that the user made. */
    static Map<String, String> changes(Map<String, String> given) {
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
}
