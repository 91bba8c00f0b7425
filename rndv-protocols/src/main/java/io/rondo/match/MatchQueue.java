package io.rondo.match;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the posted and the unexpected queue share. Most programs match in the order of arrival, so new entries stand in a
 * plain list, and one is hashed by its key only once a search has had to look past it.
 */
@SuppressWarnings("ReferenceEquality")
public abstract class MatchQueue<T> {
    final HashedQueues<T> hashed = new HashedQueues<>();

    /** The oldest entry of the list. All hashed ones are older. */
    @Nullable
    QueueEntry<T> first;

    private @Nullable QueueEntry<T> last;
    private long added;
    private int size;

    MatchQueue() {}

    public final void add(QueueEntry<T> entry, int context, int source, int tag) {
        entry.context = context;
        entry.source = source;
        entry.tag = tag;
        entry.order = ++added;
        if (last == null) {
            first = entry;
        } else {
            last.chain = entry;
        }
        last = entry;
        size++;
    }

    /** The earliest entry that matches this envelope. It stays until it is removed. */
    public final @Nullable T find(int context, int source, int tag) {
        QueueEntry<T> earliest = hashed.keys == 0 ? null : findHashed(context, source, tag);
        if (earliest != null) {
            return earliest.owner;
        }
        for (QueueEntry<T> next = first; next != null; next = first) {
            // Only one side, the receive, can have wildcards.
            if (next.context == context
                    && (next.source == source || next.source == Wildcards.ANY || source == Wildcards.ANY)
                    && (next.tag == tag || next.tag == Wildcards.ANY || tag == Wildcards.ANY)) {
                return next.owner;
            }
            hash(takeFirst());
        }
        return null;
    }

    /** Removes an entry, and returns whether it was still queued. */
    public final boolean remove(QueueEntry<T> entry) {
        if (entry.order == 0) {
            return false;
        } else if (entry == first) {
            takeFirst().order = 0;
        } else {
            hashUpTo(entry.order);
            unhash(entry);
        }
        size--;
        return true;
    }

    public final int size() {
        return size;
    }

    /** All of them, earliest first. */
    public final List<T> list() {
        hashUpTo(added);
        return hashed.entries().stream().map(entry -> entry.owner).toList();
    }

    abstract @Nullable QueueEntry<T> findHashed(int context, int source, int tag);

    abstract void hash(QueueEntry<T> entry);

    abstract void unhash(QueueEntry<T> entry);

    private void hashUpTo(long order) {
        while (first != null && first.order <= order) {
            hash(takeFirst());
        }
    }

    private QueueEntry<T> takeFirst() {
        QueueEntry<T> entry = Objects.requireNonNull(first);
        first = entry.chain;
        entry.chain = null;
        if (first == null) {
            last = null;
        }
        return entry;
    }
}
