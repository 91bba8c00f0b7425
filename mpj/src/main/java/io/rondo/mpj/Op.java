package io.rondo.mpj;

import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a reduction computes: a constant of {@link MPI}, or a program's own function. */
public class Op extends Handle {
    private final mpi.@Nullable Op predefined;
    private final @Nullable User_function function;
    private final boolean commutative;

    /** Kept so that the core finds its schedule again when a call is repeated. */
    private volatile @Nullable Binding latest;

    /** A reduction of so many items of a type, and the arguments that make the core compute it on their packed form. */
    record Binding(Datatype type, int items, mpi.Op op, int count, mpi.Datatype coreType) {}

    /**
     * An operation of the program's own, which must be associative.
     *
     * @param commute whether the operands may be taken in any order; otherwise they are taken by rank
     */
    public Op(User_function function, boolean commute) throws MPIException {
        this.function = Objects.requireNonNull(function, "function");
        predefined = null;
        commutative = commute;
    }

    Op(mpi.Op predefined) {
        this.predefined = predefined;
        function = null;
        commutative = true;
    }

    /** Does nothing. */
    public void free() throws MPIException {}

    /** Applies the operation to two vectors of this process, as {@link User_function#Call} describes. */
    public final void Call(Object inVec, int inOffset, Object inOutVec, int inOutOffset, int count, Datatype datatype) {
        if (function != null) {
            function.Call(inVec, inOffset, inOutVec, inOutOffset, count, datatype);
            return;
        }
        Binding call = bind(datatype, count);
        Object result = datatype.extract(inOutVec, inOutOffset, count);
        mpi.Comm.reduceLocal(datatype.extract(inVec, inOffset, count), result, call.count, call.coreType, call.op);
        datatype.insert(result, Array.getLength(result), inOutVec, inOutOffset, count);
    }

    @SuppressWarnings("ReferenceEquality")
    Binding bind(Datatype type, int items) {
        Binding known = latest;
        if (known == null || known.type != type || known.items != items) {
            known = newBinding(type, items);
            latest = known;
        }
        return known;
    }

    /** Fails unless it can combine objects. */
    void checkForObjects() {
        if (function == null) {
            throw new MPIException("MPI_ERR_OP: only a User_function can reduce MPI.OBJECT");
        }
    }

    /** Has the function combine two packed vectors, laid out as the datatype says in arrays of the given elements. */
    void combine(Object in, Object inOut, int items, Datatype type, Class<?> element) {
        int elements = Array.getLength(in);
        int origin = (int) -Math.min(0, type.lowest(items));
        int length = (int) (origin + Math.max(type.highest(items), (long) items * type.Extent()));
        if (type.room(in, 0) >= 0) {
            Objects.requireNonNull(function).Call(in, 0, inOut, 0, items, type);
        } else if (elements > 0) {
            Object left = Array.newInstance(element, length);
            Object right = Array.newInstance(element, length);
            type.insert(in, elements, left, origin, items);
            type.insert(inOut, elements, right, origin, items);
            Objects.requireNonNull(function).Call(left, origin, right, origin, items, type);
            System.arraycopy(type.extract(right, origin, items), 0, inOut, 0, elements);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private Binding newBinding(Datatype type, int items) {
        BaseType base = type.base;
        int elements = (int) Math.min(type.elementsIn(items), Integer.MAX_VALUE);
        if (predefined == null) {
            return inJava(type, items, elements, new mpi.UserFunction() {
                @Override
                public void call(Object in, Object inOut, int one, mpi.Datatype whole) {
                    combine(in, inOut, items, type, base.element);
                }
            });
        }
        boolean locates = predefined == mpi.MPI.MAXLOC || predefined == mpi.MPI.MINLOC;
        boolean arithmetic = predefined == mpi.MPI.SUM || predefined == mpi.MPI.PROD;
        if (base == BaseType.OBJECT) {
            checkForObjects();
        } else if (locates && (type.size != 2 || base == BaseType.BOOLEAN)) {
            throw new MPIException("MPI_ERR_OP: MAXLOC and MINLOC need pairs of numbers, such as MPI.INT2 or DOUBLE2");
        } else if (arithmetic && base == BaseType.BOOLEAN) {
            throw new MPIException("MPI_ERR_OP: SUM and PROD are not defined on MPI.BOOLEAN");
        }
        if (locates && base == BaseType.INT) {
            return new Binding(type, items, predefined, items, mpi.MPI.INT2);
        } else if (locates || (base == BaseType.BYTE && (predefined == mpi.MPI.MAX || predefined == mpi.MPI.MIN))) {
            int sign = predefined == mpi.MPI.MAX || predefined == mpi.MPI.MAXLOC ? 1 : -1;
            return inJava(type, items, elements, new Extremum(sign, locates ? 2 : 1));
        }
        return new Binding(type, items, predefined, elements, base.core);
    }

    /** The whole vector is one element to the core, which therefore cannot hand it to the function in pieces. */
    private Binding inJava(Datatype type, int items, int elements, mpi.UserFunction body) {
        mpi.Datatype whole = mpi.Datatype.createContiguous(elements, type.base.core);
        whole.commit();
        return new Binding(type, items, new mpi.Op(body, commutative), Math.min(elements, 1), whole);
    }

    /** The maximum or minimum of what the core cannot compare: signed bytes, and pairs whose index is no int. */
    private static final class Extremum extends mpi.UserFunction {
        private final int sign;
        private final int width;

        Extremum(int sign, int width) {
            this.sign = sign;
            this.width = width;
        }

        @Override
        public void call(Object in, Object inOut, int one, mpi.Datatype whole) {
            for (int i = Array.getLength(in) - width; i >= 0; i -= width) {
                int order = sign * compare(in, inOut, i);
                if (order > 0 || (order == 0 && compare(in, inOut, i + width - 1) < 0)) {
                    System.arraycopy(in, i, inOut, i, width);
                }
            }
        }

        private static int compare(Object one, Object other, int index) {
            // Adding 0 makes the two zeros equal.
            return one instanceof long[] longs
                    ? Long.compare(longs[index], ((long[]) other)[index])
                    : Double.compare(Array.getDouble(one, index) + 0.0, Array.getDouble(other, index) + 0.0);
        }
    }
}
