package io.rondo.match;

import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive. They are hashed under every key that a receive for them could have, so a receive has
 * one key to look up. Most programs use few of the wildcard forms, so a form is hashed only once a receive has had it.
 */
public final class UnexpectedQueue<T> extends MatchQueue<T> {
    private final HashedQueues<T> aliases = new HashedQueues<>();
    private final boolean[] formsInUse = {true, false, false, false};

    @Override
    @Nullable
    QueueEntry<T> findHashed(int context, int source, int tag) {
        int form = Wildcards.formOf(source, tag);
        if (!formsInUse[form]) {
            formsInUse[form] = true;
            hashed.entries().forEach(message -> addAlias(message, form));
        }
        return (form == 0 ? hashed : aliases).oldest(context, source, tag);
    }

    @Override
    void hash(QueueEntry<T> message) {
        hashed.add(message);
        for (int form = 1; form < Wildcards.FORMS; form++) {
            if (formsInUse[form]) {
                addAlias(message, form);
            }
        }
    }

    @Override
    void unhash(QueueEntry<T> message) {
        hashed.remove(message);
        for (QueueEntry<T> alias = message.alias; alias != null && alias.order != 0; alias = alias.alias) {
            aliases.remove(alias);
        }
    }

    /** Hashes a message under one more key, with the first of its aliases that is free. */
    private void addAlias(QueueEntry<T> message, int form) {
        QueueEntry<T> entry = message;
        while (entry.order != 0) {
            if (entry.alias == null) {
                entry.alias = new QueueEntry<>(message.owner);
            }
            entry = entry.alias;
        }
        entry.context = message.context;
        entry.source = Wildcards.source(form, message.source);
        entry.tag = Wildcards.tag(form, message.tag);
        entry.order = message.order;
        aliases.add(entry);
    }
}
