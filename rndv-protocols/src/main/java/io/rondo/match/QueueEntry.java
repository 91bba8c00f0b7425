package io.rondo.match;

import org.jspecify.annotations.Nullable;

/** The links by which a receive or a message stands in a queue. Its owner keeps and reuses it. */
public final class QueueEntry<T> {
    final T owner;
    int context;
    int source;
    int tag;

    /** Lower for whatever was queued earlier; 0 while not queued. */
    long order;

    /** The neighbours in the circle of entries with the same key. */
    QueueEntry<T> next = this;

    QueueEntry<T> previous = this;

    /** In the list of a {@link MatchQueue}, the next entry. For the oldest entry of a key, the oldest of the next key in its bucket. */
    @Nullable
    QueueEntry<T> chain;

    /** For a message: the entry that hashes it under the next wildcard form. */
    @Nullable
    QueueEntry<T> alias;

    public QueueEntry(T owner) {
        this.owner = owner;
    }
}
