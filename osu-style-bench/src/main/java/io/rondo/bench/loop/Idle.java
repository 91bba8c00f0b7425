package io.rondo.bench.loop;

import io.rondo.bench.buffer.Part;
import java.util.List;

/** The loop of a rank that no pair needs. */
public final class Idle extends SerialLoop {
    @Override
    public boolean isTimed() {
        return false;
    }

    @Override
    public List<Part> sent(int round) {
        return List.of();
    }

    @Override
    public List<Part> received(int round) {
        return List.of();
    }

    @Override
    double iterate() {
        return 0;
    }
}
