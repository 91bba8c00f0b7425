package io.rondo.match;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message. The older ones are filed under their own source and tag, wildcards included, so a
 * message has at most four queues to look at before the {@link Line}, and only one while no wildcards are filed.
 */
public final class PostedQueue<T> {
    private final Line<T> line = new Line<>();
    private final KeyedQueues<T> filed = new KeyedQueues<>();
    private final int[] filedByForm = new int[Wildcards.FORMS];

    public void add(QueueEntry<T> receive, int context, int source, int tag) {
        line.add(receive, context, source, tag);
    }

    /** Removes and returns the earliest receive that accepts such a message. */
    public @Nullable T take(int context, int source, int tag) {
        QueueEntry<T> earliest = filed.isEmpty() ? null : earliestFiled(context, source, tag);
        if (earliest != null) {
            unfile(earliest);
            return earliest.owner;
        }
        for (QueueEntry<T> next = line.takeFirst(); next != null; next = line.takeFirst()) {
            if (next.context == context && Wildcards.accepts(next.source, source) && Wildcards.accepts(next.tag, tag)) {
                next.order = 0;
                return next.owner;
            }
            file(next);
        }
        return null;
    }

    /** Removes a receive, and returns whether it was still waiting. */
    public boolean remove(QueueEntry<T> receive) {
        if (receive.order == 0) {
            return false;
        }
        fileAll();
        unfile(receive);
        return true;
    }

    /** All of them, earliest first. */
    public List<T> list() {
        fileAll();
        return filed.owners();
    }

    private @Nullable QueueEntry<T> earliestFiled(int context, int source, int tag) {
        QueueEntry<T> earliest = null;
        for (int form = 0; form < Wildcards.FORMS; form++) {
            QueueEntry<T> other = filedByForm[form] == 0
                    ? null
                    : filed.oldest(context, Wildcards.source(form, source), Wildcards.tag(form, tag));
            if (other != null && (earliest == null || other.order < earliest.order)) {
                earliest = other;
            }
        }
        return earliest;
    }

    private void fileAll() {
        for (QueueEntry<T> next = line.takeFirst(); next != null; next = line.takeFirst()) {
            file(next);
        }
    }

    private void file(QueueEntry<T> receive) {
        filed.add(receive);
        filedByForm[Wildcards.formOf(receive.source, receive.tag)]++;
    }

    private void unfile(QueueEntry<T> receive) {
        filed.remove(receive);
        filedByForm[Wildcards.formOf(receive.source, receive.tag)]--;
    }
}
