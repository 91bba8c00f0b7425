package mpi;

import io.rondo.diagnostics.ErrorClass;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints, as pairs of strings that keep the order in which their keys were first set. */
public final class Info implements Freeable, AutoCloseable, Cloneable {
    private static final int LONGEST_KEY = MPI.MAX_INFO_KEY - 1;
    private static final int LONGEST_VALUE = MPI.MAX_INFO_VAL - 1;

    private final boolean predefined;

    /** Null for the null object, which a freed one becomes. */
    private @Nullable Map<String, String> entries;

    /** An empty set of hints. */
    public Info() throws MPIException {
        this(Map.of(), false);
        Library.session();
    }

    /** A copy of the entries. A predefined object cannot be freed. */
    Info(@Nullable Map<String, String> entries, boolean predefined) {
        this.entries = entries == null ? null : Collections.synchronizedMap(new LinkedHashMap<>(entries));
        this.predefined = predefined;
    }

    /**
     * Adds a hint or replaces its value. Neither string may be empty, and they must be shorter than
     * {@code MPI.MAX_INFO_KEY} and {@code MPI.MAX_INFO_VAL}.
     */
    public void set(String key, String value) throws MPIException {
        Library.run(
                "Info.set",
                () -> entries().put(checkKey(key), check(value, "value", LONGEST_VALUE, ErrorClass.INFO_VALUE)));
    }

    /** The value of a hint; null if it is not set. */
    public @Nullable String get(String key) throws MPIException {
        return Library.<@Nullable String>call("Info.get", () -> entries().get(checkKey(key)));
    }

    /** Removes a hint, which must be set. */
    public void delete(String key) throws MPIException {
        Library.run("Info.delete", () -> {
            if (entries().remove(checkKey(key)) == null) {
                throw ErrorClass.INFO_NOKEY.error("there is no key \"%s\"", key);
            }
        });
    }

    /** The number of hints. */
    public int size() throws MPIException {
        return Library.call("Info.size", () -> entries().size());
    }

    /** The key of a hint, counting from 0. */
    public String getKey(int index) throws MPIException {
        return Library.call("Info.getKey", () -> {
            String[] keys = entries().keySet().toArray(new String[0]);
            if (index < 0 || index >= keys.length) {
                throw (index < 0 ? ErrorClass.ARG : ErrorClass.INFO_KEY)
                        .error("no key %d among %d", index, keys.length);
            }
            return keys[index];
        });
    }

    /** An independent copy. */
    public Info dup() throws MPIException {
        return Library.call("Info.dup", () -> {
            Map<String, String> alive = entries();
            synchronized (alive) {
                return new Info(alive, false);
            }
        });
    }

    /** The same as {@link #dup}. */
    @Override
    public Info clone() {
        return dup();
    }

    /** Makes this object null, which it must not be already. */
    @Override
    public void free() throws MPIException {
        Library.run("Info.free", () -> {
            if (predefined || isNull()) {
                throw ErrorClass.INFO.error("the Info is predefined or has been freed");
            }
            entries = null;
        });
    }

    /** Frees this object unless it is null. */
    @Override
    public void close() throws MPIException {
        if (!isNull()) {
            free();
        }
    }

    /** Whether this is {@code MPI.INFO_NULL} or has been freed. */
    public boolean isNull() {
        return entries == null;
    }

    /** Such as {@code Info[{key=value}]}. */
    @Override
    public String toString() {
        return "Info[" + entries + "]";
    }

    /** The hints themselves, not a copy. Fails with ERR_INFO if this object is null. */
    Map<String, String> entries() {
        Map<String, String> alive = entries;
        if (alive == null) {
            throw ErrorClass.INFO.error("the Info is MPI.INFO_NULL or has been freed");
        }
        return alive;
    }

    private static String checkKey(String key) {
        return check(key, "key", LONGEST_KEY, ErrorClass.INFO_KEY);
    }

    private static String check(@Nullable String text, String what, int longest, ErrorClass errorClass) {
        if (text == null || text.isEmpty() || text.length() > longest) {
            throw errorClass.error(
                    "a %s needs 1 to %d characters, not %d", what, longest, text == null ? 0 : text.length());
        }
        return text;
    }
}
