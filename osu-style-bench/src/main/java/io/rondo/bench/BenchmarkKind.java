package io.rondo.bench;

import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.bench.loop.OneSidedLoop.Verb;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the harness can measure. Each is a command too: {@code osu_} and its name in lower case. */
public enum BenchmarkKind {
    LATENCY(Family.LATENCY, "Latency"),
    MULTI_LAT(Family.LATENCY, "Multi Latency"),
    /** Needs {@code THREAD_MULTIPLE}. */
    LATENCY_MT(Family.LATENCY, "Multi-threaded Latency"),
    BW(Family.BANDWIDTH, "Bandwidth"),
    BIBW(Family.BANDWIDTH, "Bi-Directional Bandwidth"),
    MBW_MR(Family.BANDWIDTH, "Multiple Bandwidth / Message Rate"),
    BARRIER("Barrier", CollectiveOperation.BARRIER),
    BCAST("Broadcast", CollectiveOperation.BCAST),
    REDUCE("Reduce", CollectiveOperation.REDUCE),
    ALLREDUCE("Allreduce", CollectiveOperation.ALLREDUCE),
    REDUCE_SCATTER("Reduce_scatter", CollectiveOperation.REDUCE_SCATTER),
    REDUCE_SCATTER_BLOCK("Reduce_scatter_block", CollectiveOperation.REDUCE_SCATTER_BLOCK),
    GATHER("Gather", CollectiveOperation.GATHER),
    SCATTER("Scatter", CollectiveOperation.SCATTER),
    ALLGATHER("Allgather", CollectiveOperation.ALLGATHER),
    ALLTOALL("All-to-All Personalized Exchange", CollectiveOperation.ALLTOALL),
    ALLTOALLV("All-to-Allv Personalized Exchange", CollectiveOperation.ALLTOALLV),
    SENDRECV("Ring Sendrecv", CollectiveOperation.RING),
    IALLREDUCE(Family.OVERLAP, "Non-blocking Allreduce Latency", CollectiveOperation.ALLREDUCE),
    IALLTOALL(Family.OVERLAP, "Non-blocking All-to-All Latency", CollectiveOperation.ALLTOALL),
    PUT_LATENCY(Family.LATENCY, "Latency", Verb.PUT),
    GET_LATENCY(Family.LATENCY, "Latency", Verb.GET),
    ACC_LATENCY(Family.LATENCY, "Latency", Verb.ACCUMULATE),
    PUT_BW(Family.BANDWIDTH, "Bandwidth", Verb.PUT),
    GET_BW(Family.BANDWIDTH, "Bandwidth", Verb.GET),
    PUT_BIBW(Family.BANDWIDTH, "Bi-directional Bandwidth", Verb.PUT);

    /** Null unless the benchmark is one-sided. */
    final @Nullable Verb verb;

    private final Family family;
    private final String title;
    private final @Nullable CollectiveOperation collective;

    BenchmarkKind(Family family, String title) {
        this(family, title, null, null);
    }

    BenchmarkKind(Family family, String title, Verb verb) {
        this(family, title, null, verb);
    }

    BenchmarkKind(String operation, CollectiveOperation collective) {
        this(Family.COLLECTIVE, operation + " Latency", collective);
    }

    BenchmarkKind(Family family, String title, CollectiveOperation collective) {
        this(family, title, collective, null);
    }

    BenchmarkKind(Family family, String title, @Nullable CollectiveOperation collective, @Nullable Verb verb) {
        this.verb = verb;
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

    CollectiveOperation collective() {
        return Objects.requireNonNull(collective);
    }

    /** The C function that a one-sided benchmark measures. */
    String function() {
        return verb == Verb.PUT ? "MPI_Put" : verb == Verb.GET ? "MPI_Get" : "MPI_Accumulate";
    }

    boolean isBidirectional() {
        return this == BIBW || this == PUT_BIBW;
    }

    boolean hasManyPairs() {
        return this == MULTI_LAT || this == MBW_MR;
    }

    ElementType element() {
        return collective != null && collective.reduces() ? ElementType.FLOAT : ElementType.BYTE;
    }

    /** Benchmarks that share their options, their defaults and the meaning of their result. */
    enum Family {
        LATENCY(0, 4 << 20, 10_000, 1000),
        BANDWIDTH(1, 4 << 20, 100, 20),
        COLLECTIVE(1, 1 << 20, 1000, 100),
        /** A nonblocking collective, alone and then behind a computation. */
        OVERLAP(1, 1 << 20, 1000, 100);

        final long smallest;
        final long largest;
        private final int smallIterations;
        private final int largeIterations;

        Family(long smallest, long largest, int smallIterations, int largeIterations) {
            this.smallest = smallest;
            this.largest = largest;
            this.smallIterations = smallIterations;
            this.largeIterations = largeIterations;
        }

        boolean isPairwise() {
            return this == LATENCY || this == BANDWIDTH;
        }

        int iterations(boolean large) {
            return large ? largeIterations : smallIterations;
        }

        int skipped(boolean large) {
            return iterations(large) / (this == LATENCY ? 100 : 10);
        }
    }
}
