package io.rondo.file;

import io.rondo.collective.Agreement;
import io.rondo.diagnostics.Notices;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The hints of a file. Those that MPI reserves for collective buffering have an effect; all are kept. Immutable.
 *
 * @param windowBytes how much of the file an aggregator holds at a time
 * @param aggregators how many ranks read and write for all in a collective access
 * @param buffering whether interleaved blocks are aggregated: {@link #ON}, {@link #OFF}, or else only if they are small
 * @param permissions of a file that is created, before the umask
 */
record FileHints(Map<String, String> given, int windowBytes, int aggregators, int buffering, int permissions) {
    static final int AUTOMATIC = 0;
    static final int ON = 1;
    static final int OFF = 2;

    /** Windows in shared memory should stay in the processor's cache, while rounds between nodes should be few. */
    private static final int WINDOW_BYTES_ON_A_NODE = 1 << 20;

    private static final int WINDOW_BYTES = 4 << 20;
    private static final int LARGEST_WINDOW_BYTES = 1 << 28;

    /** One aggregator a node: Linux lets only one process at a time write to a file. */
    static FileHints defaults(int nodes) {
        return new FileHints(Map.of(), nodes == 1 ? WINDOW_BYTES_ON_A_NODE : WINDOW_BYTES, nodes, AUTOMATIC, 0666);
    }

    /** These hints and more. A number is brought into its range, and a value that makes no sense is passed over. */
    FileHints with(Map<String, String> more, int ranks, Notices notices) {
        Map<String, String> all = new LinkedHashMap<>(given);
        int window = windowBytes;
        int count = aggregators;
        int choice = buffering;
        int mode = permissions;
        for (Map.Entry<String, String> hint : more.entrySet()) {
            String value = hint.getValue().strip();
            try {
                switch (hint.getKey()) {
                    case "cb_buffer_size" -> window = clamp(Long.parseLong(value), LARGEST_WINDOW_BYTES);
                    case "cb_nodes" -> count = clamp(Long.parseLong(value), ranks);
                    case "collective_buffering" -> choice = isTrue(value) ? ON : OFF;
                    case "file_perm" -> mode = Integer.parseUnsignedInt(value, 8);
                    default -> {}
                }
                all.put(hint.getKey(), hint.getValue());
            } catch (IllegalArgumentException e) {
                notices.sayOnce(
                        hint.toString(),
                        "the file hint " + hint + " is ignored: collective_buffering takes true or false, file_perm an"
                                + " octal number, and cb_buffer_size and cb_nodes decimal numbers");
            }
        }
        return new FileHints(all, window, count, choice, mode);
    }

    /** What ranks must not differ in, for an agreement whose first value is the caller's. */
    long[] toRow(long other) {
        return new long[] {other, windowBytes, aggregators, buffering};
    }

    /** These hints, with the values of rank 0's {@link #toRow}. */
    FileHints asAgreed(Agreement.Table table) {
        return new FileHints(given, (int) table.get(0, 1), (int) table.get(0, 2), (int) table.get(0, 3), permissions);
    }

    /** All that were given, and the values in force. */
    Map<String, String> report() {
        Map<String, String> all = new LinkedHashMap<>(given);
        all.put("cb_buffer_size", Integer.toString(windowBytes));
        all.put("cb_nodes", Integer.toString(aggregators));
        return all;
    }

    private static int clamp(long value, int most) {
        return (int) Math.max(1, Math.min(value, most));
    }

    private static boolean isTrue(String value) {
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException(value);
        }
        return value.equalsIgnoreCase("true");
    }
}
