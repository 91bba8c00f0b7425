package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Small numbers that stand for our requests in frames. */
final class RequestIds<T> {
    private final List<@Nullable T> items = new ArrayList<>();
    private int[] free = new int[16];
    private int freeCount;

    int add(T item) {
        if (freeCount == 0) {
            items.add(item);
            return items.size() - 1;
        }
        int id = free[--freeCount];
        items.set(id, item);
        return id;
    }

    /** Looks up a number that a peer sent. */
    T get(int id) {
        T item = id >= 0 && id < items.size() ? items.get(id) : null;
        if (item == null) {
            throw ErrorClass.INTERN.error("it names transfer %d, which does not exist", id);
        }
        return item;
    }

    void remove(int id) {
        items.set(id, null);
        if (freeCount == free.length) {
            free = Arrays.copyOf(free, 2 * freeCount);
        }
        free[freeCount++] = id;
    }

    /** Removes a number unless it has been removed, and perhaps given out again. */
    void removeIf(int id, T item) {
        if (id < items.size() && item.equals(items.get(id))) {
            remove(id);
        }
    }

    List<T> list() {
        return items.stream().filter(Objects::nonNull).toList();
    }
}
