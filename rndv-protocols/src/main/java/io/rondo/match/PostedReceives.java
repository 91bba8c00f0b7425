package io.rondo.match;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message. Each is filed under its own source and tag, wildcards included, so a message has at
 * most four queues to look at, and only one while no wildcards are posted.
 */
public final class PostedReceives<T> {
    private final KeyedQueues<T> queues = new KeyedQueues<>();
    private final int[] countByForm = new int[Wildcards.FORMS];
    private int wildcards;
    private long posted;

    public void add(Entry<T> receive, int context, int source, int tag) {
        queues.add(receive, context, source, tag, ++posted);
        count(receive, 1);
    }

    /** Removes and returns the earliest receive that accepts such a message. */
    public @Nullable T take(int context, int source, int tag) {
        Entry<T> earliest = queues.oldest(context, source, tag);
        for (int form = 1; wildcards > 0 && form < Wildcards.FORMS; form++) {
            Entry<T> other = countByForm[form] == 0
                    ? null
                    : queues.oldest(context, Wildcards.source(form, source), Wildcards.tag(form, tag));
            if (other != null && (earliest == null || other.order < earliest.order)) {
                earliest = other;
            }
        }
        return earliest != null && remove(earliest) ? earliest.owner : null;
    }

    /** Removes a receive, and returns whether it was still waiting. */
    public boolean remove(Entry<T> receive) {
        if (receive.order == 0) {
            return false;
        }
        queues.remove(receive);
        count(receive, -1);
        return true;
    }

    /** All of them, earliest first. */
    public List<T> list() {
        return queues.owners();
    }

    private void count(Entry<T> receive, int change) {
        int form = Wildcards.formOf(receive.source, receive.tag);
        if (form != 0) {
            countByForm[form] += change;
            wildcards += change;
        }
    }
}
