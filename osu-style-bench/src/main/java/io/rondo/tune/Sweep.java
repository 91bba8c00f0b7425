package io.rondo.tune;

import java.util.List;
import java.util.Map;

/** One question for the tuner. Settings are maps from the keys of a tuning file to their values. */
interface Sweep {
    String title();

    List<Workload> workloads();

    /** In rising order. */
    List<Long> sizes();

    /** The settings that force each alternative. */
    List<Map<String, String>> candidates();

    /** Its claim on the tuner's time, beside the other sweeps. */
    default int weight() {
        return 1;
    }

    /** What to write, given the timings of the candidates; nothing if the defaults are as good. */
    Map<String, String> decide(CandidateTimes times);
}
