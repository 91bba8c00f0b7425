package io.rondo.protocol;

import java.util.ArrayDeque;

/** Objects kept for reuse, so that a message allocates none. After a burst it keeps only a bounded number. */
@SuppressWarnings("serial") // Never serialised.
final class Pool<T> extends ArrayDeque<T> {
    private static final int KEPT = 1024;

    void give(T item) {
        if (size() < KEPT) {
            addLast(item);
        }
    }
}
