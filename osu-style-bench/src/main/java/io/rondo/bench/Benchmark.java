package io.rondo.bench;

import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.loop.Collective;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the harness can measure. Each is a command too: {@code osu_} and its name in lower case. */
public enum Benchmark {
    LATENCY(Family.LATENCY, "Latency"),
    MULTI_LAT(Family.LATENCY, "Multi Latency"),
    /** Needs {@code THREAD_MULTIPLE}. */
    LATENCY_MT(Family.LATENCY, "Multi-threaded Latency"),
    BW(Family.BANDWIDTH, "Bandwidth"),
    BIBW(Family.BANDWIDTH, "Bi-Directional Bandwidth"),
    MBW_MR(Family.BANDWIDTH, "Multiple Bandwidth / Message Rate"),
    BARRIER("Barrier", Collective.BARRIER),
    BCAST("Broadcast", Collective.BCAST),
    REDUCE("Reduce", Collective.REDUCE),
    ALLREDUCE("Allreduce", Collective.ALLREDUCE),
    REDUCE_SCATTER("Reduce_scatter", Collective.REDUCE_SCATTER),
    REDUCE_SCATTER_BLOCK("Reduce_scatter_block", Collective.REDUCE_SCATTER_BLOCK),
    GATHER("Gather", Collective.GATHER),
    SCATTER("Scatter", Collective.SCATTER),
    ALLGATHER("Allgather", Collective.ALLGATHER),
    ALLTOALL("All-to-All Personalized Exchange", Collective.ALLTOALL),
    ALLTOALLV("All-to-Allv Personalized Exchange", Collective.ALLTOALLV),
    SENDRECV("Ring Sendrecv", Collective.RING),
    IALLREDUCE(Family.OVERLAP, "Non-blocking Allreduce Latency", Collective.ALLREDUCE),
    IALLTOALL(Family.OVERLAP, "Non-blocking All-to-All Latency", Collective.ALLTOALL);

    private final Family family;
    private final String title;
    private final @Nullable Collective collective;

    Benchmark(Family family, String title) {
        this(family, title, null);
    }

    Benchmark(String operation, Collective collective) {
        this(Family.COLLECTIVE, operation + " Latency", collective);
    }

    Benchmark(Family family, String title, @Nullable Collective collective) {
        this.family = family;
        this.title = title;
        this.collective = collective;
    }

    String command() {
        return "osu_" + name().toLowerCase(Locale.ROOT);
    }

    Family family() {
        return family;
    }

    String title() {
        return title;
    }

    Collective collective() {
        return Objects.requireNonNull(collective);
    }

    boolean hasManyPairs() {
        return this == MULTI_LAT || this == MBW_MR;
    }

    ElementType element() {
        return collective != null && collective.reduces() ? ElementType.FLOAT : ElementType.BYTE;
    }
}
