package io.rondo.collective.schedule;

/** Chooses algorithms, alike on all ranks. */
public interface Selector {
    /**
     * An algorithm that can serve the situation.
     *
     * @param wholeCall whether the user made this call, rather than an algorithm for a part of its work
     */
    Algorithm choose(Situation situation, boolean wholeCall);
}
