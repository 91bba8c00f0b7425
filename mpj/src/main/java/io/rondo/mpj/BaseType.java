package io.rondo.mpj;

import io.rondo.datatype.Serialization;
import io.rondo.diagnostics.RondoException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import mpi.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What the array of a datatype holds. The ordinals are MPJ Express's numbers.
 *
 * <p>A message bears its base type as a stamp, so that the receiver can check it: the ordinal for a primitive, 0 for packed
 * bytes, and {@link #OBJECT}'s ordinal plus the number of slots for objects, which a probe must know without reading them.
 */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes these datatypes.
enum BaseType {
    NULL(byte.class, 0, mpi.MPI.BYTE),
    BYTE(byte.class, Byte.BYTES, mpi.MPI.BYTE),
    CHAR(char.class, Character.BYTES, mpi.MPI.CHAR),
    SHORT(short.class, Short.BYTES, mpi.MPI.SHORT),
    BOOLEAN(boolean.class, Byte.BYTES, mpi.MPI.BOOLEAN),
    INT(int.class, Integer.BYTES, mpi.MPI.INT),
    LONG(long.class, Long.BYTES, mpi.MPI.LONG),
    FLOAT(float.class, Float.BYTES, mpi.MPI.FLOAT),
    DOUBLE(double.class, Double.BYTES, mpi.MPI.DOUBLE),
    PACKED(byte.class, Byte.BYTES, mpi.MPI.BYTE),
    LB(byte.class, 0, mpi.MPI.BYTE),
    UB(byte.class, 0, mpi.MPI.BYTE),
    OBJECT(Object.class, 0, mpi.MPI.BYTE);

    /** The highest stamp, which stands for any number of objects that is too large to have its own. */
    static final int MANY_OBJECTS = (1 << 24) - 1;

    final Class<?> element;

    /** The size of an element; 0 if it has none. */
    final int bytes;

    /** The datatype for collectives, which compare their ranks' types themselves. */
    final mpi.Datatype core;

    /** The datatype for sends and receives. */
    final mpi.Datatype stamped;

    BaseType(Class<?> element, int bytes, mpi.Datatype core) {
        this.element = element;
        this.bytes = bytes;
        this.core = core;
        stamped = bytes == 0 || name().equals("PACKED") ? core : Internal.stamped(core, ordinal());
    }

    static BaseType ofStamp(int stamp) {
        return stamp == 0 ? PACKED : values()[Math.min(stamp, OBJECT.ordinal())];
    }

    static mpi.Datatype stampedForObjects(int slots) {
        return Internal.stamped(mpi.MPI.BYTE, (int) Math.min((long) OBJECT.ordinal() + slots, MANY_OBJECTS));
    }

    static byte[] serialize(Object slots) {
        try {
            return Serialization.write(slots);
        } catch (RondoException e) {
            throw new MPIException(e.errorClass.code, String.valueOf(e.getMessage()), e.getCause());
        }
    }

    static Object[] deserialize(InputStream bytes) {
        try {
            if (Serialization.read(bytes) instanceof Object[] slots) {
                return slots;
            }
            throw new MPIException("the message was not sent as MPI.OBJECT");
        } catch (RondoException e) {
            throw new MPIException(e.errorClass.code, String.valueOf(e.getMessage()), e.getCause());
        }
    }

    /** The length of an array of this type; -1 for anything else. Reflection would be a native call until compiled. */
    int lengthOf(@Nullable Object buf) {
        return switch (this) {
            case BYTE, PACKED -> buf instanceof byte[] array ? array.length : -1;
            case CHAR -> buf instanceof char[] array ? array.length : -1;
            case SHORT -> buf instanceof short[] array ? array.length : -1;
            case BOOLEAN -> buf instanceof boolean[] array ? array.length : -1;
            case INT -> buf instanceof int[] array ? array.length : -1;
            case LONG -> buf instanceof long[] array ? array.length : -1;
            case FLOAT -> buf instanceof float[] array ? array.length : -1;
            case DOUBLE -> buf instanceof double[] array ? array.length : -1;
            case OBJECT -> buf instanceof Object[] array ? array.length : -1;
            case NULL, LB, UB -> -1;
        };
    }

    /** An array from an index on, as the core takes it. There is no such view of booleans or objects. */
    @Nullable
    Object view(@Nullable Object array, int offset) {
        if (offset == 0) {
            return array;
        }
        return switch (this) {
            case CHAR -> CharBuffer.wrap((char[]) array).position(offset).slice();
            case SHORT -> ShortBuffer.wrap((short[]) array).position(offset).slice();
            case INT -> IntBuffer.wrap((int[]) array).position(offset).slice();
            case LONG -> LongBuffer.wrap((long[]) array).position(offset).slice();
            case FLOAT -> FloatBuffer.wrap((float[]) array).position(offset).slice();
            case DOUBLE -> DoubleBuffer.wrap((double[]) array).position(offset).slice();
            default -> ByteBuffer.wrap((byte[]) array).position(offset).slice();
        };
    }

    Object newArray(long length) {
        if (length > Integer.MAX_VALUE) {
            throw new MPIException(length + " elements are more than an array holds");
        }
        return Array.newInstance(element, (int) length);
    }
}
