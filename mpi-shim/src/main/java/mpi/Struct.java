package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a record of fields in a {@code byte[]} or a {@code ByteBuffer}, and makes its datatype. A subclass adds the
 * fields, and gives access to them through a subclass of {@link Data}.
 *
 * <p>Fields follow each other without padding; only the extent is rounded up, to the alignment of the widest. The
 * first {@link #getType}, {@link #getExtent} or {@code getData} fixes the fields.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // Programs rely on these signatures to spare them a cast.
public abstract class Struct {
    private static final ByteBuffer NO_BUFFER = ByteBuffer.allocate(0);

    private record Field(Datatype type, int offset, int length) {}

    private final List<Field> fields = new ArrayList<>();

    /** The offset of the next field. */
    private int end;

    private int extent;
    private volatile @Nullable Datatype datatype;

    /** A struct without fields. */
    public Struct() {}

    /** Makes a view that is not yet placed on a buffer. */
    protected abstract Data newData();

    /** The committed datatype of one record. */
    public final Datatype getType() throws MPIException {
        Datatype type = datatype;
        return type != null ? type : commit();
    }

    /** The bytes from one record to the next. */
    public final int getExtent() throws MPIException {
        if (datatype == null) {
            commit();
        }
        return extent;
    }

    /** A view of the first record of an array. */
    public final <T extends Data> T getData(byte[] buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** A view of a record of an array, counting from 0. */
    public final <T extends Data> T getData(byte[] buffer, int index) throws MPIException {
        return getData(ByteBuffer.wrap(buffer).order(ByteOrder.nativeOrder()), index);
    }

    /** A view of the first record of a buffer. */
    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** A view of a record of a buffer, counting from 0. It reads and writes in the buffer's byte order. */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return view(buffer, Math.multiplyExact(index, getExtent()));
    }

    /** Leaves a gap, so that the next field lies at this byte offset. */
    public final Struct setOffset(int offset) {
        checkOpen();
        if (offset < end) {
            throw new IllegalArgumentException("the offset " + offset + " lies before the end of the fields, " + end);
        }
        end = offset;
        return this;
    }

    /** Adds a byte field, and returns its byte offset. */
    public final int addByte() {
        return addByte(1);
    }

    /** Adds an array of bytes, and returns its byte offset. */
    public final int addByte(int length) {
        return add(BasicType.BYTE.datatype, length);
    }

    /** Adds a char field, and returns its byte offset. */
    public final int addChar() {
        return addChar(1);
    }

    /** Adds an array of chars, and returns its byte offset. */
    public final int addChar(int length) {
        return add(BasicType.CHAR.datatype, length);
    }

    /** Adds a short field, and returns its byte offset. */
    public final int addShort() {
        return addShort(1);
    }

    /** Adds an array of shorts, and returns its byte offset. */
    public final int addShort(int length) {
        return add(BasicType.SHORT.datatype, length);
    }

    /** Adds an int field, and returns its byte offset. */
    public final int addInt() {
        return addInt(1);
    }

    /** Adds an array of ints, and returns its byte offset. */
    public final int addInt(int length) {
        return add(BasicType.INT.datatype, length);
    }

    /** Adds a long field, and returns its byte offset. */
    public final int addLong() {
        return addLong(1);
    }

    /** Adds an array of longs, and returns its byte offset. */
    public final int addLong(int length) {
        return add(BasicType.LONG.datatype, length);
    }

    /** Adds a float field, and returns its byte offset. */
    public final int addFloat() {
        return addFloat(1);
    }

    /** Adds an array of floats, and returns its byte offset. */
    public final int addFloat(int length) {
        return add(BasicType.FLOAT.datatype, length);
    }

    /** Adds a double field, and returns its byte offset. */
    public final int addDouble() {
        return addDouble(1);
    }

    /** Adds an array of doubles, and returns its byte offset. */
    public final int addDouble(int length) {
        return add(BasicType.DOUBLE.datatype, length);
    }

    /** Adds a nested record, and returns its byte offset. */
    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    /** Adds an array of nested records, and returns its byte offset. */
    public final int addStruct(Struct struct, int length) throws MPIException {
        return addData(struct.getType(), length);
    }

    /** Adds a field of any datatype, and returns its byte offset. */
    public final int addData(Datatype type) throws MPIException {
        return addData(type, 1);
    }

    /** Adds an array of any datatype, and returns its byte offset. */
    public final int addData(Datatype type, int length) throws MPIException {
        return add(Library.call("Struct.addData", () -> Buffers.present(type).outliveFree()), length);
    }

    /** The fields, such as {@code Struct[MPI.INT at 0, MPI.DOUBLE[3] at 4]}. */
    @Override
    public String toString() {
        return fields.stream()
                .map(field -> field.type().describe() + (field.length() == 1 ? "" : "[" + field.length() + "]") + " at "
                        + field.offset())
                .collect(Collectors.joining(", ", "Struct[", "]"));
    }

    private int add(Datatype type, int length) {
        checkOpen();
        if (length < 0) {
            throw new IllegalArgumentException("the length " + length + " is negative");
        }
        int offset = end;
        end = Math.toIntExact(offset + Math.multiplyExact(type.layout().extent(), length));
        fields.add(new Field(type, offset, length));
        return offset;
    }

    private void checkOpen() {
        if (datatype != null) {
            throw new AssertionError("the struct is in use, so its fields are fixed");
        }
    }

    private Datatype commit() {
        synchronized (fields) {
            Datatype type = datatype;
            if (type == null) {
                type = Datatype.createStruct(
                        fields.stream().mapToInt(Field::length).toArray(),
                        fields.stream().mapToInt(Field::offset).toArray(),
                        fields.stream().map(Field::type).toArray(Datatype[]::new));
                type.commit();
                extent = type.getExtent();
                datatype = type;
            }
            return type;
        }
    }

    @SuppressWarnings("unchecked")
    private <T extends Data> T view(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.start = offset;
        return (T) data;
    }

    /**
     * A view of one record. Its accessors take the offset that an {@code add} method returned and, for an array, an
     * index. Types and indices are checked when assertions are enabled.
     */
    public abstract class Data {
        private ByteBuffer buffer = NO_BUFFER;
        private int start;

        /** For {@link Struct#newData}. */
        public Data() {}

        /** The buffer from this record on, for sending or receiving it. */
        public final ByteBuffer getBuffer() {
            return start == 0 ? buffer : from(start);
        }

        /** The buffer from a field on. */
        protected final ByteBuffer getBuffer(Datatype type, int field) {
            return getBuffer(type, field, 0);
        }

        /** The buffer from an element of an array field on. */
        protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
            return from(locate(type, field, index));
        }

        /** A view of a nested record. */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** A view of one of an array of nested records. */
        protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
            return ((Struct) struct).view(buffer, locate(struct.getType(), field, index));
        }

        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        protected final byte getByte(int field, int index) {
            return buffer.get(locate(BasicType.BYTE.datatype, field, index));
        }

        protected final void putByte(int field, byte value) {
            putByte(field, 0, value);
        }

        protected final void putByte(int field, int index, byte value) {
            buffer.put(locate(BasicType.BYTE.datatype, field, index), value);
        }

        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        protected final char getChar(int field, int index) {
            return buffer.getChar(locate(BasicType.CHAR.datatype, field, index));
        }

        protected final void putChar(int field, char value) {
            putChar(field, 0, value);
        }

        protected final void putChar(int field, int index, char value) {
            buffer.putChar(locate(BasicType.CHAR.datatype, field, index), value);
        }

        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        protected final short getShort(int field, int index) {
            return buffer.getShort(locate(BasicType.SHORT.datatype, field, index));
        }

        protected final void putShort(int field, short value) {
            putShort(field, 0, value);
        }

        protected final void putShort(int field, int index, short value) {
            buffer.putShort(locate(BasicType.SHORT.datatype, field, index), value);
        }

        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        protected final int getInt(int field, int index) {
            return buffer.getInt(locate(BasicType.INT.datatype, field, index));
        }

        protected final void putInt(int field, int value) {
            putInt(field, 0, value);
        }

        protected final void putInt(int field, int index, int value) {
            buffer.putInt(locate(BasicType.INT.datatype, field, index), value);
        }

        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        protected final long getLong(int field, int index) {
            return buffer.getLong(locate(BasicType.LONG.datatype, field, index));
        }

        protected final void putLong(int field, long value) {
            putLong(field, 0, value);
        }

        protected final void putLong(int field, int index, long value) {
            buffer.putLong(locate(BasicType.LONG.datatype, field, index), value);
        }

        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        protected final float getFloat(int field, int index) {
            return buffer.getFloat(locate(BasicType.FLOAT.datatype, field, index));
        }

        protected final void putFloat(int field, float value) {
            putFloat(field, 0, value);
        }

        protected final void putFloat(int field, int index, float value) {
            buffer.putFloat(locate(BasicType.FLOAT.datatype, field, index), value);
        }

        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        protected final double getDouble(int field, int index) {
            return buffer.getDouble(locate(BasicType.DOUBLE.datatype, field, index));
        }

        protected final void putDouble(int field, double value) {
            putDouble(field, 0, value);
        }

        protected final void putDouble(int field, int index, double value) {
            buffer.putDouble(locate(BasicType.DOUBLE.datatype, field, index), value);
        }

        /** The values of the fields, such as {@code (7, [1.0, 2.0])}, with {@code ?} for any that is no primitive. */
        @Override
        public String toString() {
            return fields.stream().map(this::valuesOf).collect(Collectors.joining(", ", "(", ")"));
        }

        private String valuesOf(Field field) {
            int step = (int) field.type().map().layout.extent();
            int first = start + field.offset();
            if (first < 0 || first + (long) step * field.length() > buffer.limit()) {
                return "outside the buffer";
            }
            List<Object> values = IntStream.range(0, field.length())
                    .mapToObj(i -> valueAt(field.type(), first + i * step))
                    .toList();
            return String.valueOf(field.length() == 1 ? values.get(0) : values);
        }

        private Object valueAt(Datatype type, int at) {
            return switch (type.equals(type.base.datatype) ? type.base : BasicType.PACKED) {
                case BYTE, BOOLEAN -> buffer.get(at);
                case CHAR -> buffer.getChar(at);
                case SHORT -> buffer.getShort(at);
                case INT -> buffer.getInt(at);
                case LONG -> buffer.getLong(at);
                case FLOAT -> buffer.getFloat(at);
                case DOUBLE -> buffer.getDouble(at);
                default -> "?";
            };
        }

        private int locate(Datatype type, int field, int index) {
            assert exists(type, field, index)
                    : "no element " + index + " of " + type.describe() + " at offset " + field;
            return start + field + index * (int) type.map().layout.extent();
        }

        private boolean exists(Datatype type, int offset, int index) {
            for (Field field : fields) {
                if (field.offset() == offset && field.type().map().equals(type.map()) && index < field.length()) {
                    return index >= 0;
                }
            }
            return false;
        }

        private ByteBuffer from(int offset) {
            return MPI.slice(buffer.duplicate(), offset);
        }
    }
}
