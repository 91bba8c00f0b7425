package io.rondo.match;

import org.jspecify.annotations.Nullable;

/**
 * Receives that wait for a message. They are hashed under their own source and tag, wildcards included, so a message has
 * at most four keys to look up, and only one while no wildcards are hashed.
 */
public final class PostedQueue<T> extends MatchQueue<T> {
    private final int[] hashedByForm = new int[Wildcards.FORMS];

    @Override
    @Nullable
    QueueEntry<T> findHashed(int context, int source, int tag) {
        QueueEntry<T> earliest = null;
        for (int form = 0; form < Wildcards.FORMS; form++) {
            QueueEntry<T> other = hashedByForm[form] == 0
                    ? null
                    : hashed.oldest(context, Wildcards.source(form, source), Wildcards.tag(form, tag));
            if (other != null && (earliest == null || other.order < earliest.order)) {
                earliest = other;
            }
        }
        return earliest;
    }

    @Override
    void hash(QueueEntry<T> receive) {
        hashed.add(receive);
        hashedByForm[Wildcards.formOf(receive.source, receive.tag)]++;
    }

    @Override
    void unhash(QueueEntry<T> receive) {
        hashed.remove(receive);
        hashedByForm[Wildcards.formOf(receive.source, receive.tag)]--;
    }
}
