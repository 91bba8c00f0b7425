package mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object as it was at one moment, in serialized form. The bytes never leave this process. */
final class Snapshot {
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
            protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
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
