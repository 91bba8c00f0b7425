package mpi;

import io.rondo.collective.reduce.NumberType;
import io.rondo.datatype.TypeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The predefined datatypes, under the names that Open MPI gives them. Nothing here touches class {@code MPI}. */
enum BasicType {
    BYTE("MPI_UINT8_T", NumberType.UINT8, 1, byte[]::new),
    CHAR("MPI_UINT16_T", NumberType.UINT16, 2, char[]::new),
    SHORT("MPI_INT16_T", NumberType.INT16, 2, short[]::new),
    BOOLEAN("MPI_UINT8_T", NumberType.UINT8, 1, boolean[]::new),
    INT("MPI_INT32_T", NumberType.INT32, 4, int[]::new),
    LONG("MPI_INT64_T", NumberType.INT64, 8, long[]::new),
    FLOAT("MPI_FLOAT", NumberType.FLOAT, 4, float[]::new),
    DOUBLE("MPI_DOUBLE", NumberType.DOUBLE, 8, double[]::new),
    FLOAT16("MPIX_FLOAT16", NumberType.FLOAT16, 2, short[]::new),
    BFLOAT16("MPIX_BFLOAT16", NumberType.BFLOAT16, 2, short[]::new),
    FLOAT_COMPLEX("MPI_C_COMPLEX", NumberType.FLOAT_COMPLEX, 4, float[]::new),
    DOUBLE_COMPLEX("MPI_C_DOUBLE_COMPLEX", NumberType.DOUBLE_COMPLEX, 8, double[]::new),
    PACKED("MPI_PACKED", null, 1, byte[]::new),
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

    @SuppressWarnings("ImmutableEnumChecker") // An array constructor has no state.
    final IntFunction<Object> newArray;

    BasicType(String name, @Nullable NumberType number, int unit, IntFunction<Object> newArray) {
        this(name, number, unit, newArray, TypeMap.basic(number == null ? unit : number.extent(), unit));
    }

    /** A pair of a value and an index. */
    BasicType(String name, NumberType number, BasicType value) {
        this(name, number, 1, byte[]::new, pair(value.datatype.map(), Math.max(value.unit, Integer.BYTES)));
    }

    BasicType(String name, @Nullable NumberType number, int unit, IntFunction<Object> newArray, TypeMap map) {
        this.number = number;
        this.unit = unit;
        this.newArray = newArray;
        datatype = Datatype.predefined(this, map, name);
    }

    private static TypeMap pair(TypeMap value, int indexOffset) {
        TypeMap index = TypeMap.basic(Integer.BYTES, Integer.BYTES);
        return TypeMap.struct(new int[] {1, 1}, new long[] {0, indexOffset}, field -> field == 0 ? value : index);
    }
}
