package io.rondo.protocol;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Objects kept for reuse, so that a message allocates none. After a burst it keeps only a bounded number. */
final class Pool<T> {
    private static final int KEPT = 1024;

    private final ArrayDeque<T> idle = new ArrayDeque<>();
    private final Supplier<T> factory;

    Pool(Supplier<T> factory) {
        this.factory = factory;
    }

    T take() {
        T item = idle.pollLast();
        return item != null ? item : factory.get();
    }

    void give(T item) {
        if (idle.size() < KEPT) {
            idle.addLast(item);
        }
    }
}
