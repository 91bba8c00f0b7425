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

    /** Its share of the tuner's time, relative to the other sweeps. */
    default int weight() {
        return 1;
    }

    /** What to write, given the timings of the candidates; nothing if the defaults are as good. */
    Map<String, String> decide(CandidateTimes times);

    /** The keys of the settings that it decides. */
    List<String> keys();

    /**
     * The value for a file that held an earlier one, of which the parts for other shapes of job still hold.
     *
     * @param measured empty where the default is best; so is the result if nothing is to be written
     */
    default String merge(String key, String measured, String earlier) {
        return measured;
    }
}
