package io.rondo.cli;

import io.rondo.cuda.Device;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuPlacement;
import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code --gpus nearest}: puts each rank's GPU first in its {@code CUDA_VISIBLE_DEVICES}. The usual script lists only that
 * one, which can keep a rank from mapping its peers' memory.
 */
final class VisibleGpus {
    private static final String VARIABLE = "CUDA_VISIBLE_DEVICES";

    private VisibleGpus() {}

    /** The variables of each rank. Ranks may run wherever this process may, so the same GPUs are near to all. */
    static List<Map<String, String>> deal(int ranks, Map<String, String> variables) {
        if (variables.containsKey(VARIABLE)) {
            throw ErrorClass.ARG.error(
                    "--gpus sets %s itself; to limit the GPUs, set it for rondo, not with -x", VARIABLE);
        }
        List<Device> devices = Driver.load().devices();
        long[] nearby = new long[ranks];
        Arrays.fill(nearby, GpuPlacement.nearby(devices));
        List<Map<String, String>> byRank = new ArrayList<>();
        for (int ordinal : GpuPlacement.assign(nearby, devices)) {
            Map<String, String> own = new HashMap<>(variables);
            own.put(VARIABLE, startingWith(ordinal, devices.size(), System.getenv(VARIABLE)));
            byRank.add(own);
        }
        return byRank;
    }

    /** Reorders the GPUs that this process sees, keeping the names that it was given for them. */
    static String startingWith(int ordinal, int count, @Nullable String given) {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            names.add(given == null ? Integer.toString(i) : given.split(",", -1)[i]);
        }
        Collections.rotate(names, -ordinal);
        return String.join(",", names);
    }
}
