package io.rondo.match;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A first-in-first-out queue for each (context, source, tag), in a hash table made of the entries themselves. */
@SuppressWarnings("ReferenceEquality")
final class HashedQueues<T> {
    private @Nullable QueueEntry<T>[] buckets = newBuckets(64);

    /** How many queues there are. */
    int keys;

    @Nullable
    QueueEntry<T> oldest(int context, int source, int tag) {
        QueueEntry<T> head = buckets[bucketOf(context, source, tag)];
        while (head != null && (head.tag != tag || head.source != source || head.context != context)) {
            head = head.chain;
        }
        return head;
    }

    void add(QueueEntry<T> entry) {
        QueueEntry<T> head = oldest(entry.context, entry.source, entry.tag);
        if (head != null) {
            entry.next = head;
            entry.previous = head.previous;
            head.previous.next = entry;
            head.previous = entry;
        } else {
            chain(entry);
            if (++keys > buckets.length) {
                grow();
            }
        }
    }

    void remove(QueueEntry<T> entry) {
        entry.order = 0;
        boolean wasHead = unchain(entry);
        QueueEntry<T> next = entry.next;
        if (next == entry) {
            keys--;
            return;
        }
        next.previous = entry.previous;
        entry.previous.next = next;
        entry.next = entry;
        entry.previous = entry;
        if (wasHead) {
            chain(next);
        }
    }

    /** All entries, oldest first. */
    List<QueueEntry<T>> entries() {
        List<QueueEntry<T>> all = new ArrayList<>();
        for (QueueEntry<T> head : heads()) {
            QueueEntry<T> entry = head;
            do {
                all.add(entry);
                entry = entry.next;
            } while (entry != head);
        }
        all.sort(Comparator.comparingLong(entry -> entry.order));
        return all;
    }

    private void chain(QueueEntry<T> head) {
        int bucket = bucketOf(head.context, head.source, head.tag);
        head.chain = buckets[bucket];
        buckets[bucket] = head;
    }

    /** Takes an entry out of its bucket, and returns whether it was in it, which only the oldest of a key is. */
    private boolean unchain(QueueEntry<T> entry) {
        int bucket = bucketOf(entry.context, entry.source, entry.tag);
        QueueEntry<T> before = null;
        for (QueueEntry<T> head = buckets[bucket]; head != null; head = head.chain) {
            if (head == entry) {
                if (before == null) {
                    buckets[bucket] = entry.chain;
                } else {
                    before.chain = entry.chain;
                }
                entry.chain = null;
                return true;
            }
            before = head;
        }
        return false;
    }

    private void grow() {
        List<QueueEntry<T>> heads = heads();
        buckets = newBuckets(2 * buckets.length);
        heads.forEach(this::chain);
    }

    private List<QueueEntry<T>> heads() {
        List<QueueEntry<T>> heads = new ArrayList<>(keys);
        for (QueueEntry<T> first : buckets) {
            for (QueueEntry<T> head = first; head != null; head = head.chain) {
                heads.add(head);
            }
        }
        return heads;
    }

    private int bucketOf(int context, int source, int tag) {
        int mixed = context * 0x85EBCA6B + source * 0xC2B2AE35 + tag * 0x9E3779B1;
        return (mixed ^ (mixed >>> 15)) & (buckets.length - 1);
    }

    @SuppressWarnings("unchecked")
    private static <T> @Nullable QueueEntry<T>[] newBuckets(int count) {
        return (QueueEntry<T>[]) new QueueEntry<?>[count];
    }
}
