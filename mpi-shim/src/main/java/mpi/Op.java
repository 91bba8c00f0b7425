package mpi;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.diagnostics.ErrorClass;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a reduction computes: a constant of {@link MPI}, which applies to predefined datatypes only, or a program's own
 * {@link UserFunction}. One object serves any number of calls and threads at once, nonblocking calls too.
 */
public final class Op implements Freeable, AutoCloseable {
    private final String name;
    private final boolean commutative;
    private final @Nullable UserFunction function;
    private final Map<NumberType, Reduction> predefined = new EnumMap<>(NumberType.class);

    /** The function bound to the datatype of the latest call, so that a repeated call finds its schedule again. */
    private volatile @Nullable UserReduction latest;

    /**
     * An operation of the program's own, which must be associative.
     *
     * @param commute whether the operands may be taken in any order; otherwise they are taken by rank
     */
    public Op(UserFunction function, boolean commute) {
        this("", commute, Objects.requireNonNull(function, "function"));
    }

    private Op(String name, boolean commutative, @Nullable UserFunction function) {
        this.name = name;
        this.commutative = commutative;
        this.function = function;
    }

    static Op predefined(Operator operator) {
        Op op = new Op(operator.name(), true, null);
        for (NumberType type : NumberType.values()) {
            if (type.supports(operator)) {
                op.predefined.put(type, new PredefinedReduction(operator, type));
            }
        }
        return op;
    }

    /** REPLACE or NO_OP, which the standard allows in one-sided calls only. */
    static Op oneSided(String name) {
        return new Op(name, true, null);
    }

    /** Whether the operands may be taken in any order. */
    public boolean isCommutative() {
        return commutative;
    }

    /** Whether this is a program's own operation that has not been used since it was made or freed. */
    public boolean isNull() {
        return function != null && latest == null;
    }

    /** Releases what a program's own operation holds. Calls under way with it still finish. */
    @Override
    public void free() throws MPIException {
        LocalCall.run("Op.free", () -> {
            if (function == null) {
                throw ErrorClass.OP.error("the predefined operation MPI.%s cannot be freed", name);
            }
            latest = null;
        });
    }

    /** The same as {@link #free}. */
    @Override
    public void close() throws MPIException {
        free();
    }

    /** This operation on a datatype. Fails with ERR_TYPE if that cannot carry data, or ERR_OP if they do not match. */
    Reduction reduction(Datatype type) {
        type.layout();
        if (function != null) {
            UserReduction bound = latest;
            if (bound == null || !bound.isFor(type)) {
                bound = new UserReduction(function, commutative, type);
                latest = bound;
            }
            return bound;
        }
        Reduction reduction = predefined.get(type.number());
        if (reduction == null) {
            throw predefined.isEmpty()
                    ? ErrorClass.OP.error("MPI.%s is for one-sided calls, not for reductions", name)
                    : ErrorClass.OP.error("MPI.%s is not defined on %s", name, type.describe());
        }
        return reduction;
    }
}
