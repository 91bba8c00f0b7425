package io.rondo.diagnostics;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The MPI error classes that the library raises, with the numbers that Open MPI gives them. */
public enum ErrorClass {
    BUFFER(1),
    COUNT(2),
    TYPE(3),
    TAG(4),
    COMM(5),
    RANK(6),
    REQUEST(7),
    ROOT(8),
    GROUP(9),
    OP(10),
    TOPOLOGY(11),
    DIMS(12),
    ARG(13),
    TRUNCATE(15),
    OTHER(16),
    /** A wait that Finalize has ended, here or on its peer. To the program it is {@link #OTHER}. */
    FINALIZED(16),
    INTERN(17),
    IN_STATUS(18),
    ACCESS(20),
    AMODE(21),
    ASSERT(22),
    BAD_FILE(23),
    BASE(24),
    DISP(26),
    FILE_EXISTS(28),
    FILE_IN_USE(29),
    FILE(30),
    INFO_KEY(31),
    INFO_NOKEY(32),
    INFO_VALUE(33),
    INFO(34),
    IO(35),
    KEYVAL(36),
    LOCKTYPE(37),
    NAME(38),
    NO_MEM(39),
    NOT_SAME(40),
    NO_SPACE(41),
    NO_SUCH_FILE(42),
    PORT(43),
    QUOTA(44),
    READ_ONLY(45),
    RMA_SYNC(47),
    SERVICE(48),
    SIZE(49),
    SPAWN(50),
    UNSUPPORTED_DATAREP(51),
    WIN(53),
    RMA_RANGE(68),
    RMA_ATTACH(69),
    RMA_FLAVOR(70),
    RMA_SHARED(71),
    PROC_ABORTED(74);

    /** The value of the {@code MPI.ERR_} constant of this name. */
    public final int code;

    ErrorClass(int code) {
        this.code = code;
    }

    @Override
    public String toString() {
        return this == FINALIZED ? OTHER.name() : name();
    }

    /** An exception of this class, for the caller to throw. The message is formatted in the root locale. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be the library's only dependency.
    public RondoException error(String format, @Nullable Object... arguments) {
        return new RondoException(this, String.format(Locale.ROOT, format, arguments));
    }
}
