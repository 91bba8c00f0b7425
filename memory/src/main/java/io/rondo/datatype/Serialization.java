package io.rondo.datatype;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import org.jspecify.annotations.Nullable;

/** The packed form of a Java object, by Java's serialisation. The JVM's serial filter applies to all that is read. */
public final class Serialization {
    private Serialization() {}

    /** Whatever goes wrong is reported in one way, so that a collective can tell its other ranks. */
    public static byte[] write(@Nullable Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            ObjectOutputStream out = new ObjectOutputStream(bytes);
            out.writeObject(value);
            out.flush();
            return bytes.toByteArray();
        } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
            throw new RondoException(ErrorClass.TYPE, "the object cannot be serialised: " + e, e);
        }
    }

    /** Reads one object, and nothing that follows it. Its classes are those that the calling program would find. */
    public static @Nullable Object read(InputStream bytes) {
        try {
            return new ProgramInputStream(bytes).readObject();
        } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError e) {
            throw new RondoException(ErrorClass.TYPE, "the message cannot be read as an object: " + e, e);
        }
    }

    /** Java would ask only the library's class loader, which does not know a program that was run from source, say. */
    private static final class ProgramInputStream extends ObjectInputStream {
        private final ClassLoader loader = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.map(frame -> frame.getDeclaringClass().getClassLoader())
                        .filter(ProgramInputStream::isForeign)
                        .findFirst())
                .orElse(Serialization.class.getClassLoader());

        ProgramInputStream(InputStream bytes) throws IOException {
            super(bytes);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
            try {
                return Class.forName(description.getName(), false, loader);
            } catch (ClassNotFoundException e) {
                return super.resolveClass(description);
            }
        }

        /** Whether a loader may know classes that the library's does not. */
        private static boolean isForeign(@Nullable ClassLoader other) {
            ClassLoader own = Serialization.class.getClassLoader();
            while (own != null && own != other) {
                own = own.getParent();
            }
            return own != other && other != null;
        }
    }
}
