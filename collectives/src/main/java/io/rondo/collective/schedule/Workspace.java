package io.rondo.collective.schedule;

import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;

/** Where schedules get temporary memory and have their arithmetic done: the part that differs on a device. */
public interface Workspace {
    /**
     * Lends at least so many bytes, with undefined contents.
     *
     * @param beside a buffer of the call; one on a device, if the call has any
     */
    Memory take(long bytes, Memory beside);

    void give(Memory scratch);

    /**
     * Starts to compute {@code result = left op right}, as {@link Reduction#combine} does but in memory of any kinds.
     * The payloads are flyweights. What the reduction throws becomes the operation's error.
     */
    Operation combine(Reduction reduction, Payload left, Payload right, Payload result);
}
