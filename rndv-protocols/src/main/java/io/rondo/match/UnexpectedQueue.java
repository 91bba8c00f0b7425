package io.rondo.match;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive. The older ones are filed under every key that a receive for them could have, so a
 * receive has one queue to look at before the {@link Line}. Most programs use few of the wildcard forms, so a form is
 * filed only once a receive has had it.
 */
public final class UnexpectedQueue<T> {
    private final Line<T> line = new Line<>();
    private final KeyedQueues<T> exact = new KeyedQueues<>();
    private final KeyedQueues<T> aliases = new KeyedQueues<>();
    private final boolean[] formsInUse = {true, false, false, false};

    public void add(QueueEntry<T> message, int context, int source, int tag) {
        line.add(message, context, source, tag);
    }

    /** The earliest message that such a receive accepts. It stays until it is removed. */
    public @Nullable T find(int context, int source, int tag) {
        QueueEntry<T> earliest = exact.isEmpty() ? null : earliestFiled(context, source, tag);
        if (earliest != null) {
            return earliest.owner;
        }
        for (QueueEntry<T> next = line.first(); next != null; next = line.first()) {
            if (next.context == context && Wildcards.accepts(source, next.source) && Wildcards.accepts(tag, next.tag)) {
                return next.owner;
            }
            fileFirst();
        }
        return null;
    }

    @SuppressWarnings("ReferenceEquality")
    public void remove(QueueEntry<T> message) {
        if (message == line.first()) {
            line.takeFirst();
            message.order = 0;
            return;
        }
        fileAll();
        exact.remove(message);
        for (QueueEntry<T> alias = message.alias; alias != null && alias.order != 0; alias = alias.alias) {
            aliases.remove(alias);
        }
    }

    public boolean isEmpty() {
        return line.first() == null && exact.isEmpty();
    }

    /** All of them, earliest first. */
    public List<T> list() {
        fileAll();
        return exact.owners();
    }

    private @Nullable QueueEntry<T> earliestFiled(int context, int source, int tag) {
        int form = Wildcards.formOf(source, tag);
        if (!formsInUse[form]) {
            formsInUse[form] = true;
            exact.entries().forEach(message -> fileAlias(message, form));
        }
        return (form == 0 ? exact : aliases).oldest(context, source, tag);
    }

    private void fileAll() {
        while (line.first() != null) {
            fileFirst();
        }
    }

    private void fileFirst() {
        QueueEntry<T> message = Objects.requireNonNull(line.takeFirst());
        exact.add(message);
        for (int form = 1; form < Wildcards.FORMS; form++) {
            if (formsInUse[form]) {
                fileAlias(message, form);
            }
        }
    }

    /** Files a message under one more key, with the first of its aliases that is free. */
    private void fileAlias(QueueEntry<T> message, int form) {
        QueueEntry<T> entry = message;
        while (entry.order != 0) {
            if (entry.alias == null) {
                entry.alias = new QueueEntry<>(message.owner);
            }
            entry = entry.alias;
        }
        int source = Wildcards.source(form, message.source);
        entry.set(message.context, source, Wildcards.tag(form, message.tag), message.order);
        aliases.add(entry);
    }
}
