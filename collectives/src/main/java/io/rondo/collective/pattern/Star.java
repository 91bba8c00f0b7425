package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/** One rank's direct transfers with each rank of a view. They are started, and left for the caller to await. */
public final class Star {
    /** As the rank to leave out: none. */
    public static final int NOBODY = -1;

    private Star() {}

    /** Sends each rank its block, except for one. */
    public static void send(ScheduleBuilder plan, List<Region> blocks, int except) {
        for (int peer = 0; peer < blocks.size(); peer++) {
            if (peer != except) {
                plan.send(peer, blocks.get(peer));
            }
        }
    }

    /** Receives each rank's block, except for one. */
    public static void receive(ScheduleBuilder plan, List<Region> blocks, int except) {
        for (int peer = 0; peer < blocks.size(); peer++) {
            if (peer != except) {
                plan.receive(peer, blocks.get(peer));
            }
        }
    }
}
