package io.rondo.rma;

import io.rondo.datatype.Payload;
import org.jspecify.annotations.Nullable;

/**
 * One put, get or accumulate. Its payloads are its own, not flyweights.
 *
 * @param at the place in the target's window
 * @param bytes how much of the packed form of that place is touched
 * @param operand what the origin sends, if anything
 * @param result where the old contents go, if anywhere
 */
public record Access(
        Action action,
        Payload at,
        long bytes,
        @Nullable Payload operand,
        @Nullable Payload result) {

    boolean usesDevice() {
        return (operand != null && operand.memory.onDevice()) || (result != null && result.memory.onDevice());
    }

    /** The same access, with other buffers at the origin. */
    Access with(@Nullable Payload newOperand, @Nullable Payload newResult) {
        return new Access(action, at, bytes, newOperand, newResult);
    }
}
