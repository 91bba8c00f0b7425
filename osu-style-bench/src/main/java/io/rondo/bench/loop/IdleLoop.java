package io.rondo.bench.loop;

/** The loop of a rank that no pair needs. */
public final class IdleLoop extends SerialLoop {
    @Override
    public boolean isTimed() {
        return false;
    }

    @Override
    double iterate() {
        return 0;
    }
}
