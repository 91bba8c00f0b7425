package io.rondo.protocol;

import java.util.function.Supplier;

/** Objects kept for reuse, so that a message allocates none. After a burst it keeps only a bounded number. */
final class Pool<T> {
    private static final int KEPT = 1024;

    private final Object[] idle = new Object[KEPT];
    private final Supplier<T> factory;
    private int count;

    Pool(Supplier<T> factory) {
        this.factory = factory;
    }

    @SuppressWarnings("unchecked")
    T take() {
        return count > 0 ? (T) idle[--count] : factory.get();
    }

    /** A blocking call gives back what it took, which is still in its place, and so saves the collector's barrier. */
    @SuppressWarnings("ReferenceEquality")
    void give(T item) {
        if (count < KEPT) {
            if (idle[count] != item) {
                idle[count] = item;
            }
            count++;
        }
    }
}
