package io.rondo.bench;

import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;

/** A benchmark command. */
interface BenchmarkProgram {
    Usage usage();

    /**
     * Runs as one rank of the job.
     *
     * @return the number of elements that failed validation
     */
    long run(ParsedOptions arguments, Harness harness);
}
