package io.rondo.transport;

import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import java.util.List;
import java.util.function.Function;

/**
 * What a transport is given when it opens. To read an element of these lists may take a request to the launcher, so read
 * those of the peers that you need, when you need them.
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
