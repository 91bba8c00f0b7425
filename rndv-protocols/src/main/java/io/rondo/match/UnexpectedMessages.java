package io.rondo.match;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive. Each is filed under every key that a receive for it could have, so a receive has one
 * queue to look at. Most programs use few of the wildcard forms, so a form is filed only once a receive has had it.
 */
public final class UnexpectedMessages<T> {
    private final KeyedQueues<T> exact = new KeyedQueues<>();
    private final KeyedQueues<T> aliases = new KeyedQueues<>();
    private final boolean[] filed = {true, false, false, false};
    private long arrived;

    public void add(Entry<T> message, int context, int source, int tag) {
        exact.add(message, context, source, tag, ++arrived);
        for (int form = 1; form < Wildcards.FORMS; form++) {
            if (filed[form]) {
                file(message, form);
            }
        }
    }

    /** The earliest message that such a receive accepts. It stays until it is removed. */
    public @Nullable T find(int context, int source, int tag) {
        if (exact.isEmpty()) {
            return null;
        }
        int form = Wildcards.formOf(source, tag);
        if (!filed[form]) {
            filed[form] = true;
            exact.entries().forEach(message -> file(message, form));
        }
        Entry<T> earliest = (form == 0 ? exact : aliases).oldest(context, source, tag);
        return earliest == null ? null : earliest.owner;
    }

    public void remove(Entry<T> message) {
        exact.remove(message);
        for (Entry<T> alias = message.alias; alias != null && alias.order != 0; alias = alias.alias) {
            aliases.remove(alias);
        }
    }

    /** All of them, earliest first. */
    public List<T> list() {
        return exact.owners();
    }

    /** Files a message under one more key, with the first of its aliases that is free. */
    private void file(Entry<T> message, int form) {
        Entry<T> entry = message;
        while (entry.order != 0) {
            if (entry.alias == null) {
                entry.alias = new Entry<>(message.owner);
            }
            entry = entry.alias;
        }
        int source = Wildcards.source(form, message.source);
        aliases.add(entry, message.context, source, Wildcards.tag(form, message.tag), message.order);
    }
}
