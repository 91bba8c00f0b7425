package io.rondo.transport;

import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import java.util.List;
import java.util.function.Function;

/**
 * What a transport is given when it opens.
 *
 * @param attachments what the layers above have attached to each rank's address, by rank
 * @param exchange gives every rank each rank's bytes, in rank order; all ranks call it equally often, during start-up
 */
public record JobContext(
        ProcessTable processes,
        Settings settings,
        Notices notices,
        Doorbells doorbells,
        List<byte[]> attachments,
        Function<byte[], List<byte[]>> exchange) {}
