package io.rondo.match;

import org.jspecify.annotations.Nullable;

/**
 * The newest entries, in the order they came. Most programs match in that order, so an entry is filed by its key only
 * once a search has had to look past it.
 */
final class Line<T> {
    private @Nullable QueueEntry<T> first;
    private @Nullable QueueEntry<T> last;
    private long added;

    void add(QueueEntry<T> entry, int context, int source, int tag) {
        entry.set(context, source, tag, ++added);
        if (last == null) {
            first = entry;
        } else {
            last.chain = entry;
        }
        last = entry;
    }

    @Nullable
    QueueEntry<T> first() {
        return first;
    }

    @Nullable
    QueueEntry<T> takeFirst() {
        QueueEntry<T> entry = first;
        if (entry != null) {
            first = entry.chain;
            entry.chain = null;
            if (first == null) {
                last = null;
            }
        }
        return entry;
    }
}
