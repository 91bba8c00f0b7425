package io.rondo.protocol;

import io.rondo.match.Wildcards;
import io.rondo.transport.ProcessTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The contexts that a rank starts with, the numbers that are in use, and the names by which reports call them. */
public final class ContextTable {
    /** How many consecutive numbers a context id reserves; see {@link Context#withOffset}. */
    private static final int OFFSETS = 4;

    private static final int WORLD_ID = 0;
    private static final int SELF_ID = OFFSETS;
    private static final int PRIVATE_ID = 2 * OFFSETS;

    public final Context world;
    public final Context self;
    /** For the messages to self by which the library copies. */
    final Context copies;
    /** The world, apart from all other traffic. */
    final Context finalization;

    /** By id; empty for a communicator that the program has not named. */
    private final Map<Integer, String> names = new HashMap<>();

    private int lastId = PRIVATE_ID;

    ContextTable(ImmediatePath immediate, ProcessTable processes) {
        int[] everyone = new int[processes.size()];
        for (int rank = 0; rank < everyone.length; rank++) {
            everyone[rank] = rank;
        }
        world = new Context(immediate, WORLD_ID, processes.rank, everyone, new int[everyone.length], 0, List.of());
        self = world.another(SELF_ID, 0, new int[] {processes.rank}, new int[] {SELF_ID});
        copies = self.withOffset(PRIVATE_ID - SELF_ID);
        finalization = world.withOffset(PRIVATE_ID + 1);
        names.put(WORLD_ID, "MPI_COMM_WORLD");
        names.put(SELF_ID, "MPI_COMM_SELF");
        names.put(PRIVATE_ID, "");
    }

    /**
     * A number for a new context. A freed one comes round again only after all others, so that stragglers and pending
     * receives of a freed communicator do not meet those of a new one.
     */
    public int newId() {
        do {
            lastId = (lastId + OFFSETS) & Integer.MAX_VALUE;
        } while (names.putIfAbsent(lastId, "") != null);
        return lastId;
    }

    /** Gives a context the name by which reports call it. */
    public void setName(int id, String name) {
        names.replace(id, name);
    }

    public void free(int id) {
        names.remove(id);
    }

    /** Such as {@code " on MPI_COMM_WORLD"}, for a context or one at an offset from it. */
    public String describe(int id) {
        String name = names.getOrDefault(id - id % OFFSETS, "");
        return name.isEmpty() ? " on unnamed communicator " + id / OFFSETS : " on " + name;
    }

    /** Whether a context carries the library's own messages. */
    boolean isInternal(int contextId) {
        return contextId % OFFSETS != 0 || contextId == PRIVATE_ID;
    }

    /** What a receive or a probe accepts, in words. */
    String describeWanted(Context context, int source, int tag) {
        return "from " + (source == Wildcards.ANY ? "any source" : context.describe(source)) + " with "
                + (tag == Wildcards.ANY ? "any tag" : "tag " + tag) + describe(context.id());
    }
}
