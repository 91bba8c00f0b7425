package mpi;

import io.rondo.collective.op.NumberType;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.datatype.TypeMap;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.protocol.ImmediatePath;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Which bytes of a buffer make up one element of a message. The predefined types are constants of {@link MPI}; the
 * {@code create} methods derive others, which need a {@link #commit} before they can carry data.
 *
 * <p>Sizes, bounds and extents are <em>reported</em> in base elements: those of the Java primitive that the type was
 * derived from, or bytes for structs and pairs. So {@code MPI.DOUBLE} has size 1. Yet every argument that the MPI
 * standard gives in bytes is <em>taken</em> in bytes. {@link #getExtentInBytes} and its kin report bytes.
 */
public final class Datatype implements Freeable, AutoCloseable, Cloneable {
    /** Whether it holds numbers of more than one byte, so that byte order matters. */
    final boolean wide;

    /** The only arrays, beside {@code byte[]}, that a reduction accepts with this type; null if it accepts all. */
    final @Nullable Class<?> arrayType;

    /** The size of an element if the type is committed and its elements lie back to back from byte 0; otherwise -1. */
    int plainSize = -1;

    /** The ordinal of the {@link NumberType} that predefined operations see in this type; -1 if none applies. */
    final int number;

    /** The Java primitive that it was derived from, which ranks compare in a collective; null for any kind of bytes. */
    final @Nullable NumberType elementType;

    /** Travels with each message of this type, as {@code Payload.stamp} does. It is 0 unless {@link #stamped}. */
    int stamp;

    final BasicType base;

    /** The one predefined type that it consists of, which an accumulate computes on; null if there are several. */
    @Nullable
    BasicType uniform;

    private final boolean predefined;
    private final Attributes attributes;
    private String name = "";

    /** Null for the null datatype, which a freed one becomes, and for a predefined type until it is needed. */
    private @Nullable TypeMap map;

    /** Null unless the type is committed, so that a message needs a single check. */
    private @Nullable Layout committed;

    /** A predefined type. Its layout may be left to be worked out on first use. */
    Datatype(BasicType base, String name, boolean wide, @Nullable Layout layout, @Nullable Class<?> arrayType) {
        this.base = base;
        uniform = base;
        this.name = name;
        this.wide = wide;
        this.arrayType = arrayType;
        predefined = true;
        number = base.number != null ? base.number.ordinal() : -1;
        elementType = NumberType.ofPrimitive(base.primitive);
        attributes = new Attributes(Datatype.class);
        setCommitted(layout);
    }

    /** A derived type; without a map, the null datatype. */
    Datatype(Datatype old, @Nullable TypeMap map, Attributes attributes) {
        base = old.base;
        uniform = old.uniform;
        this.map = map;
        this.attributes = attributes;
        predefined = false;
        arrayType = null;
        wide = map != null && map.alignment > 1;
        number = -1;
        elementType = NumberType.ofPrimitive(base.primitive);
    }

    /** {@code count} elements of a type, each one extent after the last. */
    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        return derive("Datatype.createContiguous", oldType, old -> old.contiguous(checkCount(count)));
    }

    /** {@code count} blocks of {@code blockLength} elements, whose starts are {@code stride} extents apart. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return derive(
                "Datatype.createVector",
                oldType,
                old -> old.vector(checkCount(count), checkLength(blockLength), old.extents(stride)));
    }

    /** As {@link #createVector}, with the stride in bytes. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return derive(
                "Datatype.createHVector",
                oldType,
                old -> old.vector(checkCount(count), checkLength(blockLength), stride));
    }

    /** One block for each length, at a displacement given in extents of the old type. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        return derive(
                "Datatype.createIndexed",
                oldType,
                old -> blocks(blockLengths, displacements, old::extents, block -> old));
    }

    /** As {@link #createIndexed}, with the displacements in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
            throws MPIException {
        return derive(
                "Datatype.createHIndexed",
                oldType,
                old -> blocks(blockLengths, displacements, bytes -> bytes, block -> old));
    }

    /** As {@link #createHIndexed}, with a type for each block. Its base element is the byte. See also {@link Struct}. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        Datatype struct = derive("Datatype.createStruct", BasicType.BYTE.datatype, unused -> {
            checkOnePerBlock("types", types.length, blockLengths);
            TypeMap[] maps = Arrays.stream(types, 0, blockLengths.length)
                    .map(Datatype::mapOf)
                    .toArray(TypeMap[]::new);
            return blocks(blockLengths, displacements, bytes -> bytes, block -> maps[block]);
        });
        boolean first = true;
        for (int block = 0; block < blockLengths.length; block++) {
            if (blockLengths[block] > 0) {
                struct.uniform = first || struct.uniform == types[block].uniform ? types[block].uniform : null;
                first = false;
            }
        }
        return struct;
    }

    /** The same data with another lower bound and extent, both in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        return derive("Datatype.createResized", oldType, old -> old.resized(lb, extent));
    }

    /** A new key for {@link #setAttr}. */
    public static int createKeyval() throws MPIException {
        return Library.call("Datatype.createKeyval", () -> Attributes.createKeyval(Datatype.class));
    }

    /** Gives a key back. Attributes that are stored under it can still be read and deleted. */
    public static void freeKeyval(int keyval) throws MPIException {
        Library.run("Datatype.freeKeyval", () -> Attributes.freeKeyval(Datatype.class, keyval));
    }

    /** The base elements of data in one element; {@code MPI.UNDEFINED} if they are too many for an int. */
    public int getSize() throws MPIException {
        long size = Library.call("Datatype.getSize", () -> map().size()) / base.unit;
        return size > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) size;
    }

    /** The lower bound, in base elements. */
    public int getLb() throws MPIException {
        return measure("Datatype.getLb", Layout::lowerBound);
    }

    /** The distance from one element to the next, in base elements. */
    public int getExtent() throws MPIException {
        return measure("Datatype.getExtent", Layout::extent);
    }

    /** Where the data begins, whatever the bounds say, in base elements. */
    public int getTrueLb() throws MPIException {
        return measure("Datatype.getTrueLb", Layout::trueLowerBound);
    }

    /** How far the data reaches from its beginning, in base elements. */
    public int getTrueExtent() throws MPIException {
        return measure("Datatype.getTrueExtent", Layout::trueExtent);
    }

    /** The bytes of data in one element. */
    public long getSizeInBytes() throws MPIException {
        return Library.call("Datatype.getSizeInBytes", () -> map().size());
    }

    /** {@link #getLb} in bytes. */
    public long getLbInBytes() throws MPIException {
        return Library.call("Datatype.getLbInBytes", () -> map().lowerBound());
    }

    /** {@link #getExtent} in bytes. */
    public long getExtentInBytes() throws MPIException {
        return Library.call("Datatype.getExtentInBytes", () -> map().extent());
    }

    /** {@link #getTrueLb} in bytes. */
    public long getTrueLbInBytes() throws MPIException {
        return Library.call("Datatype.getTrueLbInBytes", () -> map().trueLowerBound());
    }

    /** {@link #getTrueExtent} in bytes. */
    public long getTrueExtentInBytes() throws MPIException {
        return Library.call("Datatype.getTrueExtentInBytes", () -> map().trueExtent());
    }

    /** Whether this is {@code MPI.DATATYPE_NULL} or has been freed. */
    public boolean isNull() {
        return map == null && !predefined;
    }

    /** Allows the type to carry data. Doing so again is harmless. */
    public void commit() throws MPIException {
        setCommitted(Library.call("Datatype.commit", () -> map().layout));
    }

    /** Makes a derived type null. Types derived from it, and operations under way with it, are not affected. */
    @Override
    public void free() throws MPIException {
        Library.run("Datatype.free", () -> {
            if (predefined) {
                throw ErrorClass.TYPE.error("the predefined datatype %s cannot be freed", name);
            }
            map = null;
            setCommitted(null);
        });
    }

    /** The same as {@link #free}. */
    @Override
    public void close() throws MPIException {
        free();
    }

    /** A derived type with the same elements and attributes, committed if this one is. */
    public Datatype dup() throws MPIException {
        Datatype copy = Library.call("Datatype.dup", () -> new Datatype(this, map(), attributes.copy()));
        copy.setCommitted(predefined ? layout() : committed);
        return copy;
    }

    /** The same as {@link #dup}. */
    @Override
    public Datatype clone() {
        return dup();
    }

    /** The name in C of a predefined type, or else empty, unless {@link #setName} gave another. */
    public String getName() throws MPIException {
        return Library.call("Datatype.getName", () -> checkAlive().name);
    }

    /** Names the type, with up to {@code MPI.MAX_OBJECT_NAME - 1} characters; the rest is cut off. */
    public void setName(String newName) throws MPIException {
        String cut = Attributes.fitName(newName);
        Library.run("Datatype.setName", () -> checkAlive().name = cut);
    }

    /** Stores a snapshot of a serializable value. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        Library.run("Datatype.setAttr", () -> checkAlive().attributes.set(keyval, value));
    }

    /** A copy of the value stored under a key; null if there is none. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return Library.<@Nullable Object>call(
                "Datatype.getAttr", () -> checkAlive().attributes.get(keyval));
    }

    /** Removes the value stored under a key, if there is one. */
    public void deleteAttr(int keyval) throws MPIException {
        Library.run("Datatype.deleteAttr", () -> checkAlive().attributes.delete(keyval));
    }

    /** The constant, such as {@code MPI.INT}, or for instance {@code Datatype[column, of INT, size 12, extent 36 bytes]}. */
    @Override
    public String toString() {
        TypeMap alive = map;
        if (predefined || alive == null) {
            return predefined ? describe() : "MPI.DATATYPE_NULL";
        }
        return "Datatype[" + (name.isEmpty() ? "" : name + ", ") + "of " + base + ", size " + alive.size() + ", extent "
                + alive.extent() + " bytes" + (committed == null ? ", not committed]" : "]");
    }

    /** The layout for a transfer. Fails with ERR_TYPE if the type is null or uncommitted. */
    Layout layout() {
        Layout layout = committed;
        if (layout == null) {
            layout = map().layout;
            if (!predefined) {
                throw ErrorClass.TYPE.error("the datatype has not been committed");
            }
            committed = layout;
        }
        return layout;
    }

    TypeMap map() {
        TypeMap alive = map;
        if (alive == null && !predefined) {
            throw ErrorClass.TYPE.error("the datatype is MPI.DATATYPE_NULL or has been freed");
        }
        return alive != null ? alive : predefinedMap();
    }

    /** This type, or a copy that the program cannot free. It must be alive. */
    Datatype outliveFree() {
        if (predefined) {
            return this;
        }
        Datatype copy = new Datatype(this, map(), attributes);
        copy.setCommitted(map().layout);
        return copy;
    }

    /** A predefined type again, for messages that bear a stamp. */
    Datatype stamped(int newStamp) {
        Datatype copy = new Datatype(base, name, wide, committed, arrayType);
        copy.stamp = newStamp;
        copy.plainSize = newStamp <= ImmediatePath.HIGHEST_STAMP ? plainSize : -1;
        return copy;
    }

    int packedSize(int count) {
        long size = map().size();
        if (checkCount(count) > 0 && size > Integer.MAX_VALUE / count) {
            throw ErrorClass.COUNT.error("%d elements of %d bytes are more than a byte[] holds", count, size);
        }
        return (int) (size * count);
    }

    /** The type in words, for a message. */
    String describe() {
        return predefined ? "MPI." + base : "a derived datatype";
    }

    static TypeMap mapOf(@Nullable Datatype type) {
        return Buffers.present(type).map();
    }

    static long checkCount(long count) {
        if (count < 0) {
            throw ErrorClass.COUNT.error("the count %d is negative", count);
        }
        return count;
    }

    private synchronized TypeMap predefinedMap() {
        if (map == null) {
            map = base.newMap();
        }
        return map;
    }

    private void setCommitted(@Nullable Layout layout) {
        committed = layout;
        plainSize = layout instanceof Dense && layout.size() <= Integer.MAX_VALUE ? (int) layout.size() : -1;
    }

    private Datatype checkAlive() {
        map();
        return this;
    }

    private int measure(String call, ToLongFunction<Layout> figure) {
        return Library.call(call, () -> {
            long units = figure.applyAsLong(map()) / base.unit;
            if (units != (int) units) {
                throw ErrorClass.COUNT.error("the answer, %d, does not fit an int", units);
            }
            return (int) units;
        });
    }

    private static Datatype derive(String call, Datatype oldType, UnaryOperator<TypeMap> constructor) {
        TypeMap map = Library.call(call, () -> constructor.apply(mapOf(oldType)));
        return new Datatype(oldType, map, new Attributes(Datatype.class));
    }

    private static TypeMap blocks(
            int[] lengths, int[] displacements, LongUnaryOperator toBytes, IntFunction<TypeMap> types) {
        checkOnePerBlock("displacements", displacements.length, lengths);
        long[] bytes = new long[lengths.length];
        for (int block = 0; block < lengths.length; block++) {
            checkLength(lengths[block]);
            bytes[block] = toBytes.applyAsLong(displacements[block]);
        }
        return TypeMap.struct(lengths, bytes, types);
    }

    private static void checkOnePerBlock(String what, int given, int[] lengths) {
        if (given < lengths.length) {
            throw ErrorClass.ARG.error("%d block lengths but only %d %s", lengths.length, given, what);
        }
    }

    private static int checkLength(int blockLength) {
        if (blockLength < 0) {
            throw ErrorClass.ARG.error("the block length %d is negative", blockLength);
        }
        return blockLength;
    }
}
