package mpi;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.diagnostics.ErrorClass;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a reduction computes: a constant of {@link MPI}, which applies to predefined datatypes only, or a program's own
 * {@link UserFunction}. One object serves any number of calls and threads at once, nonblocking calls too.
 */
public final class Op implements Freeable, AutoCloseable {
    /** The ordinal of a predefined operation's {@link Operator}; negative for REPLACE and NO_OP. */
    final int operator;

    /** A bit for the ordinal of each {@link NumberType} on which it is defined; none for other operations. */
    final int numberTypes;

    private final String name;
    private final boolean commutative;
    private final @Nullable UserFunction function;

    /** By number type, each made on first use. */
    private final @Nullable Reduction[] predefined = new Reduction[Integer.SIZE];

    private volatile boolean freed;

    /** The function bound to the datatype of the latest call, so that a repeated call finds its schedule again. */
    private volatile @Nullable UserReduction latest;

    /**
     * An operation of the program's own, which must be associative.
     *
     * @param commute whether the operands may be taken in any order; otherwise they are taken by rank
     */
    public Op(UserFunction function, boolean commute) {
        this("", commute, Objects.requireNonNull(function, "function"), 0, 0);
    }

    private Op(String name, boolean commutative, @Nullable UserFunction function, int operator, int numberTypes) {
        this.operator = operator;
        this.numberTypes = numberTypes;
        this.name = name;
        this.commutative = commutative;
        this.function = function;
    }

    static Op predefined(Operator operator) {
        int types = 0;
        for (NumberType type : NumberType.values()) {
            types |= type.supports(operator) ? 1 << type.ordinal() : 0;
        }
        return new Op(operator.name(), true, null, operator.ordinal(), types);
    }

    /** REPLACE or NO_OP, which the standard allows in one-sided calls only. */
    static Op oneSided(String name, int operator) {
        return new Op(name, true, null, operator, 0);
    }

    /** Whether the operands may be taken in any order. */
    public boolean isCommutative() {
        return commutative;
    }

    /** Whether this is a program's own operation that has been freed, or has not been used yet. */
    public boolean isNull() {
        return function != null && latest == null;
    }

    /** Ends the life of a program's own operation. Calls under way with it still finish; new ones fail with ERR_OP. */
    @Override
    public void free() throws MPIException {
        Library.run("Op.free", () -> {
            if (function == null) {
                throw ErrorClass.OP.error("the predefined operation MPI.%s cannot be freed", name);
            }
            freed = true;
            latest = null;
        });
    }

    /** The same as {@link #free}. */
    @Override
    public void close() throws MPIException {
        free();
    }

    /** The constant, such as {@code MPI.SUM}, or the function. */
    @Override
    public String toString() {
        return function == null
                ? "MPI." + name
                : "Op[" + function + (commutative ? ", commutative" : "") + (freed ? ", freed]" : "]");
    }

    /** An operation on a datatype. Fails with ERR_TYPE if that cannot carry data, or ERR_OP if they do not match. */
    static Reduction reduction(@Nullable Op op, @Nullable Datatype type) {
        if (op == null || op.freed) {
            throw ErrorClass.OP.error(op == null ? "the operation is null" : "the operation has been freed");
        }
        Datatype given = Buffers.present(type);
        given.layout();
        return op.function != null ? op.userReduction(op.function, given) : op.predefinedReduction(given);
    }

    private Reduction userReduction(UserFunction body, Datatype type) {
        UserReduction bound = latest;
        if (bound == null || !bound.isFor(type)) {
            bound = new UserReduction(body, commutative, type);
            latest = bound;
        }
        return bound;
    }

    private Reduction predefinedReduction(Datatype type) {
        if (type.number < 0 || (numberTypes >> type.number & 1) == 0) {
            throw numberTypes == 0
                    ? ErrorClass.OP.error("MPI.%s is for one-sided calls, not for reductions", name)
                    : ErrorClass.OP.error("MPI.%s is not defined on %s", name, type.describe());
        }
        Reduction reduction = predefined[type.number];
        if (reduction == null) {
            reduction = new PredefinedReduction(Operator.values()[operator], NumberType.values()[type.number]);
            predefined[type.number] = reduction;
        }
        return reduction;
    }
}
