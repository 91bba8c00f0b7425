package mpi;

import io.rondo.diagnostics.ErrorClass;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The values that a program attaches to one communicator or datatype, and the keys they go under. Thread-safe. */
final class Attributes {
    /** What a key is good for. */
    enum Holder {
        COMMUNICATOR,
        DATATYPE
    }

    /** Lower keys are those of the predefined attributes, which cannot be changed and are not kept here. */
    private static final int FIRST_KEY = 12;

    /** A key is never issued twice, so an attribute that outlives its key cannot turn up under a new one. */
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_KEY);

    private static final Map<Integer, Holder> KEYS = new ConcurrentHashMap<>();

    private final Holder holder;
    private final Map<Integer, Snapshot> values = new ConcurrentHashMap<>();

    Attributes(Holder holder) {
        this.holder = holder;
    }

    static int createKeyval(Holder holder) {
        int key = NEXT_KEY.getAndIncrement();
        KEYS.put(key, holder);
        return key;
    }

    static void freeKeyval(Holder holder, int key) {
        check(holder, key);
        KEYS.remove(key);
    }

    void set(int key, @Nullable Object value) {
        check(holder, key);
        values.put(key, new Snapshot(value));
    }

    @Nullable
    Object get(int key) {
        Snapshot snapshot = values.get(key);
        if (snapshot == null) {
            check(holder, key);
            return null;
        }
        return snapshot.restore();
    }

    void delete(int key) {
        if (values.remove(key) == null) {
            check(holder, key);
        }
    }

    /** The attributes for a duplicate. */
    Attributes copy() {
        Attributes copy = new Attributes(holder);
        copy.values.putAll(values);
        return copy;
    }

    private static void check(Holder holder, int key) {
        if (KEYS.get(key) != holder) {
            String creator = holder == Holder.DATATYPE ? "Datatype" : "Comm";
            throw ErrorClass.KEYVAL.error("the key %d is not from %s.createKeyval, or has been freed", key, creator);
        }
    }
}
