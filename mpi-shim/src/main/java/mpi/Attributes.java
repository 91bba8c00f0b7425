package mpi;

import io.rondo.diagnostics.ErrorClass;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The values that a program attaches to one communicator, window or datatype, and the keys they go under. Thread-safe. */
final class Attributes {
    /** Lower keys are those of the predefined attributes, which cannot be changed and are not kept here. */
    private static final int FIRST_KEY = 12;

    /** A key is never issued twice, so an attribute that outlives its key cannot turn up under a new one. */
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_KEY);

    /** Whether each key is for a Comm, a Win or a Datatype. */
    private static final Map<Integer, Class<?>> KEYS = new ConcurrentHashMap<>();

    private final Class<?> holder;
    private final Map<Integer, Snapshot> values = new ConcurrentHashMap<>();

    Attributes(Class<?> holder) {
        this.holder = holder;
    }

    /** What MPI keeps of an object's name: as much as fits, without trailing spaces. */
    static String fitName(String name) {
        return name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1))
                .stripTrailing();
    }

    static int createKeyval(Class<?> holder) {
        int key = NEXT_KEY.getAndIncrement();
        KEYS.put(key, holder);
        return key;
    }

    static void freeKeyval(Class<?> holder, int key) {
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

    private static void check(Class<?> holder, int key) {
        if (KEYS.get(key) != holder) {
            throw ErrorClass.KEYVAL.error(
                    "the key %d is not from %s.createKeyval, or has been freed", key, holder.getSimpleName());
        }
    }

    /** An object as it was at one moment, in serialized form. The bytes never leave this process. */
    private static final class Snapshot {
        private final byte[] bytes;

        /** The library's class loader may not know the program's classes, as when that is run from a source file. */
        private final Map<String, Class<?>> classes = new HashMap<>();

        Snapshot(@Nullable Object value) {
            ByteArrayOutputStream sink = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(sink) {
                @Override
                protected void annotateClass(Class<?> type) {
                    classes.put(type.getName(), type);
                }
            }) {
                out.writeObject(value);
            } catch (IOException failure) {
                throw new MPIException(failure);
            }
            bytes = sink.toByteArray();
        }

        /** A new copy of the object. */
        @Nullable
        Object restore() {
            try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes)) {
                @Override
                protected Class<?> resolveClass(ObjectStreamClass description)
                        throws IOException, ClassNotFoundException {
                    Class<?> known = classes.get(description.getName());
                    return known != null ? known : super.resolveClass(description);
                }
            }) {
                return in.readObject();
            } catch (IOException | ClassNotFoundException failure) {
                throw new MPIException(failure);
            }
        }
    }
}
