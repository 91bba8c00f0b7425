package io.rondo.protocol;

import io.rondo.progress.Operation;

/** An operation that was over before the call that started it returned. One instance serves them all. */
final class Finished extends Operation {
    static final Finished INSTANCE = new Finished();

    private Finished() {
        complete();
    }

    @Override
    public String describe() {
        return "nothing";
    }
}
