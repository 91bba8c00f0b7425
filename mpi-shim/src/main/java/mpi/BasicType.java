package mpi;

import io.rondo.collective.op.NumberType;
import io.rondo.datatype.Dense;
import io.rondo.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/** The predefined datatypes, under the names that Open MPI gives them. Nothing here touches class {@code MPI}. */
enum BasicType {
    BYTE("MPI_UINT8_T", NumberType.UINT8, 1, byte.class),
    CHAR("MPI_UINT16_T", NumberType.UINT16, 2, char.class),
    SHORT("MPI_INT16_T", NumberType.INT16, 2, short.class),
    BOOLEAN("MPI_UINT8_T", NumberType.UINT8, 1, boolean.class),
    INT("MPI_INT32_T", NumberType.INT32, 4, int.class),
    LONG("MPI_INT64_T", NumberType.INT64, 8, long.class),
    FLOAT("MPI_FLOAT", NumberType.FLOAT, 4, float.class),
    DOUBLE("MPI_DOUBLE", NumberType.DOUBLE, 8, double.class),
    FLOAT16("MPIX_FLOAT16", NumberType.FLOAT16, 2, short.class),
    BFLOAT16("MPIX_BFLOAT16", NumberType.BFLOAT16, 2, short.class),
    FLOAT_COMPLEX("MPI_C_COMPLEX", NumberType.FLOAT_COMPLEX, 4, float.class),
    DOUBLE_COMPLEX("MPI_C_DOUBLE_COMPLEX", NumberType.DOUBLE_COMPLEX, 8, double.class),
    PACKED("MPI_PACKED", null, 1, byte.class),
    INT2("MPI_2INT", NumberType.INT2, INT),
    SHORT_INT("MPI_SHORT_INT", NumberType.SHORT_INT, SHORT),
    LONG_INT("MPI_LONG_INT", NumberType.LONG_INT, LONG),
    FLOAT_INT("MPI_FLOAT_INT", NumberType.FLOAT_INT, FLOAT),
    DOUBLE_INT("MPI_DOUBLE_INT", NumberType.DOUBLE_INT, DOUBLE);

    /** What predefined operations see in it; null if none applies. */
    final @Nullable NumberType number;

    /** The size of the Java primitive that holds it, which is the unit of sizes and extents. */
    final int unit;

    @SuppressWarnings("ImmutableEnumChecker") // A program may name a predefined type, and attach attributes to it.
    final Datatype datatype;

    /** The element type of the arrays that hold it. */
    final Class<?> primitive;

    /** The type of a pair's value; null unless this is a pair of a value and an index. */
    private final @Nullable BasicType value;

    BasicType(String name, @Nullable NumberType number, int unit, Class<?> primitive) {
        this(name, number, unit, primitive, null);
    }

    BasicType(String name, NumberType number, BasicType value) {
        this(name, number, 1, byte.class, value);
    }

    BasicType(String name, @Nullable NumberType number, int unit, Class<?> primitive, @Nullable BasicType value) {
        this.number = number;
        this.unit = unit;
        this.primitive = primitive;
        this.value = value;
        int extent = number == null ? unit : number.extent;
        boolean padded = value != null && value.unit != Integer.BYTES;
        // Bytes, pairs and complex numbers are at home in any array.
        Class<?> arrayType = primitive == byte.class || extent != unit ? null : primitive.arrayType();
        datatype = new Datatype(this, name, extent > 1, padded ? null : new Dense(extent), arrayType);
    }

    /** Made on demand, since most programs never derive a type, and so need not load the classes for that. */
    TypeMap newMap() {
        if (value == null) {
            return TypeMap.basic(number == null ? unit : number.extent, unit);
        }
        TypeMap[] fields = {value.datatype.map(), INT.datatype.map()};
        return TypeMap.struct(new int[] {1, 1}, new long[] {0, Math.max(value.unit, Integer.BYTES)}, i -> fields[i]);
    }
}
