package io.rondo.protocol;

import org.jspecify.annotations.Nullable;

/** Objects kept for reuse, so that a message allocates none. After a burst it keeps only a bounded number. */
final class Pool<T> {
    private static final int KEPT = 1024;

    private final Object[] idle = new Object[KEPT];
    private int count;

    /** Returns null if there is none. */
    @SuppressWarnings("unchecked")
    @Nullable
    T take() {
        return count > 0 ? (T) idle[--count] : null;
    }

    void give(T item) {
        if (count < KEPT) {
            idle[count++] = item;
        }
    }
}
