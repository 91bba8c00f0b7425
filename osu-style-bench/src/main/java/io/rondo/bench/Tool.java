package io.rondo.bench;

import io.rondo.usage.Arguments;
import io.rondo.usage.Usage;

/** A benchmark command. */
interface Tool {
    Usage usage();

    /**
     * Runs as one rank of the job.
     *
     * @return the number of elements that failed validation
     */
    long run(Arguments arguments, Harness harness);
}
