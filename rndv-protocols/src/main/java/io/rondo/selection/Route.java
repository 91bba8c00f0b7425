package io.rondo.selection;

import io.rondo.config.Origin;
import org.jspecify.annotations.Nullable;

/**
 * One row of the protocol table. The sender applies its threshold and the receiver its schemes, so ranks need not agree.
 *
 * @param threshold the size from which a message waits for its receive
 * @param schemesWithoutNvlink what replaces the schemes between two GPUs that no NVLink joins, if anything does
 * @param fragmentBytes the most data in one frame
 * @param bufferedBelow a rendezvous message under this size is fetched by an idle receiver even without a receive
 */
public record Route(
        long threshold,
        Origin thresholdOrigin,
        Schemes schemes,
        Origin schemesOrigin,
        @Nullable Schemes schemesWithoutNvlink,
        int fragmentBytes,
        long bufferedBelow) {
    /** The protocol that is tried first for a message of this size. */
    public Protocol protocolAt(long bytes) {
        return bytes < threshold ? Protocol.EAGER : schemes.at(bytes);
    }
}
