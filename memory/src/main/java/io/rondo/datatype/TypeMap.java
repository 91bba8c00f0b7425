package io.rondo.datatype;

import static java.lang.Math.addExact;
import static java.lang.Math.subtractExact;

import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * A datatype as the MPI standard defines it, a sequence of basic types at displacements, in a form whose memory follows
 * the constructors' arguments rather than the number of entries. Immutable. Displacements and strides are bytes; counts
 * must not be negative. A type whose size or bounds do not fit 64 bits is refused.
 */
public final class TypeMap implements Layout {
    private static final TypeMap EMPTY = new Builder().build();

    private final long size;
    private final Bounds bounds;

    /** Whether the user set the bounds. Such bounds prevail over those of plain data, and are never padded. */
    private final boolean resized;

    /** The size of the widest number in it. */
    public final int alignment;

    /** Whether each byte of an element lies after the one that travels before it. */
    public final boolean ascending;

    private final Bounds data;
    private final long trueExtent;

    // These three mean nothing if the size is 0. The start is the offset of the block that travels first.
    private final long start;
    private final Shape shape;
    private final TypeSignature signature;

    /** The shape of as many elements as a message could hold. */
    private final Shape many;

    /** This type, or a simpler layout of the same bytes. */
    public final Layout layout;

    private TypeMap(
            long size,
            Bounds bounds,
            boolean resized,
            int alignment,
            boolean ascending,
            Bounds data,
            long start,
            Shape shape,
            TypeSignature signature) {
        this.size = size;
        this.bounds = bounds;
        this.resized = resized;
        this.alignment = alignment;
        this.ascending = ascending;
        this.data = data;
        trueExtent = data.length();
        this.start = start;
        this.shape = shape;
        this.signature = signature;
        long most = Long.MAX_VALUE / shape.size();
        many = most > 1 ? shape.repeat(most, bounds.length()) : shape;
        boolean dense = shape.blocks() == 1 && start == 0 && bounds.low() == 0 && bounds.high() == size;
        layout = dense ? new Dense(size) : this;
    }

    /** A basic type: one number of the size of its alignment, or a complex one of two. */
    public static TypeMap basic(int size, int alignment) {
        Bounds bounds = new Bounds(0, size);
        return new TypeMap(
                size,
                bounds,
                false,
                alignment,
                true,
                bounds,
                0,
                Shape.Run.block(size),
                TypeSignature.basic(size, alignment));
    }

    /** Block {@code i} is {@code lengths[i]} elements of {@code types.apply(i)}, at {@code displacements[i]}. */
    public static TypeMap struct(int[] lengths, long[] displacements, IntFunction<TypeMap> types) {
        return exactly(() -> {
            Builder builder = new Builder();
            for (int i = 0; i < lengths.length; i++) {
                if (lengths[i] > 0) {
                    builder.add(types.apply(i), displacements[i], lengths[i]);
                }
            }
            return builder.build();
        });
    }

    public TypeMap contiguous(long count) {
        return vector(1, count, 0);
    }

    /** {@code count} blocks, {@code stride} apart, each of {@code blockLength} elements of this type. */
    public TypeMap vector(long count, long blockLength, long stride) {
        if (count == 0 || blockLength == 0 || (size == 0 && !resized)) {
            return EMPTY;
        }
        return exactly(() -> repeat(blockLength, extent()).repeat(count, stride));
    }

    public TypeMap resized(long lowerBound, long extent) {
        return exactly(() -> {
            Bounds given = new Bounds(lowerBound, Math.addExact(lowerBound, extent));
            return new TypeMap(size, given, true, alignment, ascending, data, start, shape, signature);
        });
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public long lowerBound() {
        return bounds.low();
    }

    @Override
    public long extent() {
        return bounds.length();
    }

    @Override
    public long trueLowerBound() {
        return data.low();
    }

    @Override
    public long trueExtent() {
        return trueExtent;
    }

    @Override
    public boolean isContiguous(long count) {
        return size == 0 || count == 0 || (count == 1 ? shape : many).blocks() == 1;
    }

    @Override
    public void walk(long origin, long position, long bytes, Visitor visitor) {
        if (bytes > 0) {
            (position + bytes <= size ? shape : many).walk(origin + start, position, bytes, visitor);
        }
    }

    /** How many separate blocks an element has, at most. The size must not be 0. */
    public long blocks() {
        return shape.blocks();
    }

    /** How many bytes of data lie below an offset, in consecutive elements that are {@link #ascending} and do not overlap. */
    public long bytesBelow(long offset) {
        return size == 0 || offset <= start ? 0 : many.bytesBelow(offset - start);
    }

    /** Visits, in order, the whole numbers that have a byte between two positions of the packed form. */
    public void walkNumbers(long from, long to, NumberVisitor visitor) {
        signature.walk(from, to, visitor);
    }

    /** The bytes in so many extents of this type. */
    public long extents(long count) {
        return exactly(() -> Math.multiplyExact(count, extent()));
    }

    /** How many basic elements there are in a message of this type; -1 if it ends inside one. */
    public long elementsIn(long bytes) {
        return size == 0 ? 0 : signature.elementsIn(bytes);
    }

    /** The size of a message of this type that has so many basic elements. */
    public long bytesOf(long elements) {
        return size == 0 ? 0 : exactly(() -> signature.bytesOf(elements));
    }

    private TypeMap repeat(long count, long stride) {
        if (count == 1) {
            return this;
        }
        long total = Math.multiplyExact(size, count);
        Bounds all = bounds.repeat(0, count, stride);
        return new TypeMap(
                total,
                resized ? all : all.pad(alignment),
                resized,
                alignment,
                ascendsWhenRepeated(count, stride),
                size == 0 ? data : data.repeat(0, count, stride),
                start,
                size == 0 ? shape : shape.repeat(count, stride),
                signature);
    }

    private boolean ascendsWhenRepeated(long count, long stride) {
        return ascending && (count == 1 || size == 0 || stride >= trueExtent);
    }

    private static <T> T exactly(Supplier<T> computation) {
        try {
            return computation.get();
        } catch (ArithmeticException overflow) {
            throw ErrorClass.COUNT.error("a size or displacement of the datatype does not fit 64 bits");
        }
    }

    /** Takes consecutive numbers of one size, and the positions in the packed form between which they lie. */
    @FunctionalInterface
    public interface NumberVisitor {
        void visit(long from, long to, int numberBytes);
    }

    /** Gathers the blocks of a struct. */
    private static final class Builder {
        private final Shape.Builder shapes = new Shape.Builder();
        private final List<TypeSignature.Stretch> stretches = new ArrayList<>();
        private boolean bounded;
        private Bounds bounds = Bounds.NONE;
        private boolean resized;
        private int alignment = 1;
        private boolean ascending = true;
        private Bounds data = Bounds.NONE;
        private long size;
        private long start;

        void add(TypeMap type, long displacement, int count) {
            long extent = type.extent();
            widen(type, type.bounds.repeat(displacement, count, extent));
            if (type.size == 0) {
                return;
            }
            Bounds added = type.data.repeat(displacement, count, extent);
            ascending &= type.ascendsWhenRepeated(count, extent) && (size == 0 || added.low() >= data.high());
            data = size == 0 ? added : data.union(added);
            if (size == 0) {
                start = displacement + type.start;
            }
            long bytes = Math.multiplyExact(type.size, count);
            size = Math.addExact(size, bytes);
            shapes.add(count == 1 ? type.shape : type.shape.repeat(count, extent), displacement + type.start - start);
            stretches.add(new TypeSignature.Stretch(type.signature, bytes));
        }

        /** Pads after every block rather than once, as Open MPI does; it shows only with misaligned displacements. */
        private void widen(TypeMap type, Bounds added) {
            if (!bounded || (type.resized && !resized)) {
                bounds = added;
            } else if (type.resized == resized) {
                bounds = bounds.union(added);
            }
            bounded = true;
            resized |= type.resized;
            alignment = Math.max(alignment, type.alignment);
            if (!resized) {
                bounds = bounds.pad(alignment);
            }
        }

        TypeMap build() {
            Shape shape = size == 0 ? Shape.Run.block(1) : shapes.build();
            TypeSignature signature = size == 0 ? TypeSignature.basic(1, 1) : TypeSignature.of(stretches);
            Bounds all = size == 0 && !resized ? Bounds.NONE : bounds;
            return new TypeMap(size, all, resized, alignment, ascending, data, start, shape, signature);
        }
    }

    /** A range of byte offsets, from {@code low} to just before {@code high}. Overflow is an ArithmeticException. */
    private record Bounds(long low, long high) {
        static final Bounds NONE = new Bounds(0, 0);

        long length() {
            return subtractExact(high, low);
        }

        /** The range that covers {@code count} of this one, {@code stride} apart, the first moved by {@code offset}. */
        Bounds repeat(long offset, long count, long stride) {
            long last = addExact(offset, Math.multiplyExact(count - 1, stride));
            return new Bounds(addExact(low, Math.min(offset, last)), addExact(high, Math.max(offset, last)));
        }

        Bounds union(Bounds other) {
            return new Bounds(Math.min(low, other.low), Math.max(high, other.high));
        }

        /** Raises the upper end until the length is a multiple of {@code alignment}. */
        Bounds pad(int alignment) {
            return new Bounds(low, addExact(high, Math.floorMod(-length(), alignment)));
        }
    }
}
