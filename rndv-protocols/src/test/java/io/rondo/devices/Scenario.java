package io.rondo.devices;

import io.rondo.cuda.CudaApplication.Allocator;
import java.util.Locale;
import java.util.function.Consumer;

/** What users of a CUDA-aware MPI run into. Every rank of a job of two or more runs each, on a fake GPU or a real one. */
public enum Scenario {
    EVERY_SIZE_AND_ALIGNMENT,
    EVERY_PAIR_OF_ALLOCATORS,
    MANY_MESSAGES_AT_ONCE,
    DERIVED_DATATYPES,
    SHORT_AND_TRUNCATED_MESSAGES,
    STALLED_READERS_HOLD_UP_NOBODY,
    REALLOCATED_BUFFERS,
    TWICE_THE_GPUS_MEMORY,
    FREED_MEMORY_COMES_BACK,
    EXPORTABLE_POOLS_AND_VIRTUAL_MEMORY,
    SYNCHRONOUS_FILL_BEFORE_A_SEND,
    STREAMS,
    A_BUSY_STREAM_HOLDS_UP_NOTHING_ELSE,
    OTHER_THREADS_AND_CONTEXTS,
    A_RANK_OUTSIDE_THE_LIBRARY,
    TRANSFERS_FINISH_WHILE_RANKS_COMPUTE,
    BAD_POINTERS,
    JOINT_EXCHANGES,
    ENQUEUED_MESSAGES_MATCH_EVERY_FORM,
    ENQUEUED_DATATYPES,
    ENQUEUED_BATCHES,
    ENQUEUED_BEYOND_THE_STAGING,
    ENQUEUED_TRUNCATION,
    STREAMS_SIGNAL_EACH_OTHER,
    FREEING_BESIDE_A_WAITING_STREAM,
    ENQUEUED_CALLS_END_DURING_A_FREE,
    MESSAGES_PASS_A_WAITING_STREAM;

    public void run(Trial trial) {
        switch (this) {
            case EVERY_SIZE_AND_ALIGNMENT -> CopyScenarios.sizes(trial);
            case EVERY_PAIR_OF_ALLOCATORS -> MemoryScenarios.allocators(trial);
            case MANY_MESSAGES_AT_ONCE -> CopyScenarios.manyAtOnce(trial);
            case DERIVED_DATATYPES -> CopyScenarios.datatypes(trial);
            case SHORT_AND_TRUNCATED_MESSAGES -> CopyScenarios.mismatchedSizes(trial);
            case STALLED_READERS_HOLD_UP_NOBODY -> CopyScenarios.stalledReaders(trial);
            case REALLOCATED_BUFFERS -> MemoryScenarios.reallocation(trial);
            case TWICE_THE_GPUS_MEMORY -> MemoryScenarios.twiceTheMemory(trial);
            case SYNCHRONOUS_FILL_BEFORE_A_SEND -> OrderScenarios.synchronousFill(trial);
            case FREED_MEMORY_COMES_BACK -> MemoryScenarios.freedMemoryComesBack(trial, Allocator.PLAIN, 1);
            case EXPORTABLE_POOLS_AND_VIRTUAL_MEMORY -> MemoryScenarios.exportableMemory(trial);
            case A_BUSY_STREAM_HOLDS_UP_NOTHING_ELSE -> OrderScenarios.busyStream(trial);
            case STREAMS -> OrderScenarios.streams(trial);
            case OTHER_THREADS_AND_CONTEXTS -> OrderScenarios.threadsAndContexts(trial);
            case A_RANK_OUTSIDE_THE_LIBRARY -> OrderScenarios.absentRank(trial);
            case TRANSFERS_FINISH_WHILE_RANKS_COMPUTE -> OrderScenarios.computingRanks(trial);
            case JOINT_EXCHANGES -> OrderScenarios.jointExchanges(trial);
            case BAD_POINTERS -> MemoryScenarios.badPointers(trial);
            case ENQUEUED_MESSAGES_MATCH_EVERY_FORM -> enqueued(trial, EnqueuedScenarios::everyForm);
            case ENQUEUED_DATATYPES -> enqueued(trial, EnqueuedScenarios::datatypes);
            case ENQUEUED_BATCHES -> enqueued(trial, EnqueuedScenarios::batches);
            case ENQUEUED_BEYOND_THE_STAGING -> enqueued(trial, EnqueuedScenarios::beyondTheStaging);
            case ENQUEUED_TRUNCATION -> enqueued(trial, EnqueuedScenarios::truncation);
            case STREAMS_SIGNAL_EACH_OTHER -> enqueued(trial, EnqueuedScenarios::withoutHosts);
            case FREEING_BESIDE_A_WAITING_STREAM -> enqueued(trial, EnqueuedScenarios::freeingBesideAWaitingStream);
            case ENQUEUED_CALLS_END_DURING_A_FREE -> enqueued(trial, EnqueuedScenarios::duringAFree);
            case MESSAGES_PASS_A_WAITING_STREAM ->
                enqueued(trial, EnqueuedScenarios::ordinaryMessagesBesideAWaitingStream);
        }
        trial.barrier();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static void enqueued(Trial trial, Consumer<EnqueuedScenarios> scenario) {
        EnqueuedScenarios scenarios = new EnqueuedScenarios(trial);
        scenario.accept(scenarios);
        scenarios.close();
    }
}
