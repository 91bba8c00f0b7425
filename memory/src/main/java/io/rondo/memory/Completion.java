package io.rondo.memory;

/**
 * Told, once, that a copy has ended: either inside the call that started it or inside a later poll. A copy that fails
 * after it began cannot be repaired, so that poll throws instead and the job ends.
 */
@FunctionalInterface
public interface Completion {
    void complete();
}
