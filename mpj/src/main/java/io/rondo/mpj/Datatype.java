package io.rondo.mpj;

import io.rondo.datatype.Dense;
import io.rondo.datatype.TypeMap;
import io.rondo.diagnostics.RondoException;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.function.Supplier;
import mpjbuf.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Which elements of an array make up one item of a message. Sizes, bounds, strides and displacements all count array
 * elements, never bytes. A type needs neither {@link #Commit} nor {@link #free}.
 */
public final class Datatype extends Handle {
    final BaseType base;

    /** The array elements in one item. */
    final int size;

    /** Whether items are primitives that lie back to back from their origin, so that the core can move them in place. */
    private final boolean dense;

    // Whether MPI.LB and MPI.UB have set the bounds, which then prevail over those of other blocks in a struct.
    private final boolean lbMarked;
    private final boolean ubMarked;

    /** In it an array element stands for one byte, which suits objects too. A predefined type makes it on demand. */
    private @Nullable TypeMap map;

    /** A predefined type. */
    Datatype(BaseType base, int size) {
        this.base = base;
        this.size = size;
        dense = base.bytes > 0;
        lbMarked = base == BaseType.LB;
        ubMarked = base == BaseType.UB;
    }

    private Datatype(BaseType base, TypeMap map, boolean lbMarked, boolean ubMarked) {
        this.base = base;
        this.map = map;
        this.lbMarked = lbMarked;
        this.ubMarked = ubMarked;
        size = narrow(map.size());
        dense = base.bytes > 0 && size > 0 && map.layout instanceof Dense;
    }

    /** {@code count} items, each one extent after the last. */
    public static Datatype Contiguous(int count, Datatype oldType) throws MPIException {
        return Hvector(1, count, 0, oldType);
    }

    /** {@code count} blocks of {@code blockLength} items, whose starts are {@code stride} extents apart. */
    public static Datatype Vector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return Hvector(count, blockLength, narrow((long) stride * oldType.Extent()), oldType);
    }

    /** As {@link #Vector}, with the stride in array elements. */
    public static Datatype Hvector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        TypeMap map = derive(() -> oldType.map().vector(checkCount(count), checkCount(blockLength), stride));
        boolean any = count > 0 && blockLength > 0;
        return new Datatype(oldType.base, map, any && oldType.lbMarked, any && oldType.ubMarked);
    }

    /** One block for each length, at a displacement given in extents of the old type. */
    public static Datatype Indexed(int[] blockLengths, int[] displacements, Datatype oldType) throws MPIException {
        int[] inElements = new int[displacements.length];
        Arrays.setAll(inElements, block -> narrow((long) displacements[block] * oldType.Extent()));
        return Hindexed(blockLengths, inElements, oldType);
    }

    /** As {@link #Indexed}, with the displacements in array elements. */
    public static Datatype Hindexed(int[] blockLengths, int[] displacements, Datatype oldType) throws MPIException {
        Datatype[] types = new Datatype[blockLengths.length];
        Arrays.fill(types, oldType);
        return Struct(blockLengths, displacements, types);
    }

    /** As {@link #Hindexed}, with a type for each block. All must have one base type, or be {@link MPI#LB} or UB. */
    public static Datatype Struct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        if (displacements.length < blockLengths.length || types.length < blockLengths.length) {
            throw new MPIException(blockLengths.length + " blocks need as many displacements and types");
        }
        BaseType base = BaseType.NULL;
        Bound lower = new Bound();
        Bound upper = new Bound();
        for (int block = 0; block < blockLengths.length; block++) {
            if (checkCount(blockLengths[block]) > 0) {
                Datatype type = types[block];
                if (type.size > 0 && base != BaseType.NULL && base != type.base) {
                    throw new MPIException("a struct must have one base type, not " + base + " and " + type.base);
                }
                base = type.size > 0 ? type.base : base;
                long last = (blockLengths[block] - 1L) * type.Extent();
                lower.add(type, type.lbMarked, (long) displacements[block] + type.Lb() + Math.min(0, last));
                upper.add(type, type.ubMarked, (long) displacements[block] + type.Ub() + Math.max(0, last));
            }
        }
        long[] starts = Arrays.stream(displacements).asLongStream().toArray();
        long lb = lower.isEmpty() ? 0 : lower.values.getMin();
        long ub = upper.isEmpty() ? 0 : upper.values.getMax();
        TypeMap map = derive(() -> TypeMap.struct(blockLengths, starts, block -> types[block].map())
                .resized(lb, ub - lb));
        return new Datatype(base, map, lower.marked, upper.marked);
    }

    /** Does nothing. */
    public void Commit() throws MPIException {}

    /** Does nothing. */
    public void free() {}

    /** The array elements of data in one item. */
    public int Size() throws MPIException {
        return size;
    }

    /** The distance from one item to the next. */
    public int Extent() throws MPIException {
        return dense ? size : narrow(map().extent());
    }

    public int Lb() throws MPIException {
        return narrow(map().lowerBound());
    }

    public int Ub() throws MPIException {
        return narrow(map().lowerBound() + map().extent());
    }

    /** The bytes of data in one item; 0 for objects. */
    public int getByteSize() {
        return narrow((long) size * base.bytes);
    }

    /** MPJ Express's number for the base type. */
    public int getType() {
        return base.ordinal();
    }

    /** How many array elements from the offset on the core can use in place; negative if it cannot use this buffer. */
    int room(@Nullable Object buf, int offset) {
        return dense && (offset == 0 || (offset > 0 && base != BaseType.BOOLEAN)) ? base.lengthOf(buf) - offset : -1;
    }

    long elementsIn(int count) {
        return (long) checkCount(count) * size;
    }

    /** A copy of some items without their gaps, in an array of the base type. Of a packed {@link Buffer} it takes all. */
    Object extract(@Nullable Object buf, long offset, int count) {
        if (base == BaseType.PACKED && buf instanceof Buffer packed) {
            return packed.toBytes();
        }
        long elements = elementsIn(count);
        if (elements > 0 && (offset + lowest(count) < 0 || offset + highest(count) > lengthOf(buf))) {
            throw overrun(buf, offset, elements);
        }
        Object packed = base.newArray(elements);
        copy(buf, offset, packed, (int) elements, true);
        return packed;
    }

    /** The reverse, for the first {@code elements} of an array that has arrived, into room for {@code count} items. */
    void insert(Object packed, int elements, @Nullable Object buf, long offset, int count) {
        if (base == BaseType.PACKED && buf instanceof Buffer target) {
            target.setBytes(Arrays.copyOf((byte[]) packed, elements));
            return;
        }
        if (elements > elementsIn(count)) {
            throw new MPIException("MPI_ERR_TRUNCATE: a message of " + elements + " elements of " + base
                    + " does not fit a receive of " + elementsIn(count));
        }
        try {
            copy(buf, offset, packed, elements, false);
        } catch (IndexOutOfBoundsException e) {
            throw overrun(buf, offset, elements);
        } catch (ArrayStoreException e) {
            throw new MPIException("a received object is of a class that a " + nameOf(buf) + " cannot hold");
        }
    }

    /** The index of the lowest element of some items, relative to their origin. */
    long lowest(int count) {
        return dense ? 0 : map().trueLowerBound() + Math.min(0, (count - 1L) * map().extent());
    }

    /** The index just past their highest element. */
    long highest(int count) {
        return dense
                ? elementsIn(count)
                : map().trueLowerBound() + map().trueExtent() + Math.max(0, (count - 1L) * map().extent());
    }

    private void copy(@Nullable Object buf, long offset, Object packed, int elements, boolean outward) {
        if (elements == 0) {
            return;
        }
        lengthOf(buf);
        if (dense) {
            copyBlock(buf, offset, packed, 0, elements, outward);
            return;
        }
        int[] done = {0};
        map().layout.walk(offset, 0, elements, (start, length, stride, blocks) -> {
            for (long block = 0; block < blocks; block++) {
                copyBlock(buf, start + block * stride, packed, done[0], (int) length, outward);
                done[0] += (int) length;
            }
        });
    }

    private static void copyBlock(@Nullable Object buf, long at, Object packed, int done, int length, boolean outward) {
        if (outward) {
            System.arraycopy(buf, narrow(at), packed, done, length);
        } else {
            System.arraycopy(packed, done, buf, narrow(at), length);
        }
    }

    private int lengthOf(@Nullable Object buf) {
        int length = base.lengthOf(buf);
        if (length < 0) {
            String hint = buf instanceof Object[] ? "; an array of arrays or objects travels as MPI.OBJECT" : "";
            throw new MPIException("MPI_ERR_BUFFER: the buffer for MPI." + base + " must be of class "
                    + base.element.getSimpleName() + "[], but is " + nameOf(buf) + hint);
        }
        return length;
    }

    private TypeMap map() {
        if (map == null) {
            TypeMap elements = TypeMap.basic(1, 1).contiguous(size);
            map = lbMarked || ubMarked ? elements.resized(0, 0) : elements;
        }
        return map;
    }

    private static MPIException overrun(@Nullable Object buf, long offset, long elements) {
        return new MPIException("MPI_ERR_BUFFER: " + elements + " elements at offset " + offset
                + " reach outside an array of length " + Array.getLength(buf));
    }

    private static String nameOf(@Nullable Object buf) {
        return buf == null ? "null" : buf.getClass().getTypeName();
    }

    private static TypeMap derive(Supplier<TypeMap> constructor) {
        try {
            return constructor.get();
        } catch (RondoException e) {
            throw new MPIException(String.valueOf(e.getMessage()));
        }
    }

    private static int checkCount(int count) {
        if (count < 0) {
            throw new MPIException("MPI_ERR_COUNT: the count " + count + " is negative");
        }
        return count;
    }

    private static int narrow(long elements) {
        if (elements != (int) elements) {
            throw new MPIException("MPI_ERR_COUNT: " + elements + " elements are more than an array holds");
        }
        return (int) elements;
    }

    /** The candidates for one bound of a struct: its blocks' own, or only the marked ones if there are any. */
    private static final class Bound {
        LongSummaryStatistics values = new LongSummaryStatistics();
        boolean marked;

        void add(Datatype type, boolean isMarked, long value) {
            if (isMarked && !marked) {
                marked = true;
                values = new LongSummaryStatistics();
            }
            if (isMarked == marked && (type.size > 0 || type.lbMarked || type.ubMarked)) {
                values.accept(value);
            }
        }

        boolean isEmpty() {
            return values.getCount() == 0;
        }
    }
}
