package io.rondo.mpj;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The start and the end of a program, and all predefined objects and constants, with MPJ Express's values. */
public class MPI {
    public static final int UNDEFINED = -1;
    public static final int ANY_SOURCE = -2;
    public static final int ANY_TAG = -2;
    public static final int PROC_NULL = -3;

    // The results of Compare, which class files have inlined.
    public static final int IDENT = 0;
    public static final int SIMILAR = 1;
    public static final int UNEQUAL = 2;
    public static final int CONGRUENT = 3;

    // The topologies.
    public static final int GRAPH = 1;
    public static final int CART = 2;

    // The keys of attributes.
    public static final int TAG_UB = 0;
    public static final int HOST = 1;
    public static final int IO = 2;

    public static final int THREAD_SINGLE = 1;
    public static final int THREAD_FUNNELED = 2;
    public static final int THREAD_SERIALIZED = 3;
    public static final int THREAD_MULTIPLE = 4;

    // No message needs room in a program's buffers beyond its data.
    public static final int BSEND_OVERHEAD = 0;
    public static final int SEND_OVERHEAD = 0;
    public static final int RECV_OVERHEAD = 0;

    public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

    public static final Datatype NULL = new Datatype(BaseType.NULL, 0);
    public static final Datatype BYTE = new Datatype(BaseType.BYTE, 1);
    public static final Datatype CHAR = new Datatype(BaseType.CHAR, 1);
    public static final Datatype SHORT = new Datatype(BaseType.SHORT, 1);
    public static final Datatype BOOLEAN = new Datatype(BaseType.BOOLEAN, 1);
    public static final Datatype INT = new Datatype(BaseType.INT, 1);
    public static final Datatype LONG = new Datatype(BaseType.LONG, 1);
    public static final Datatype FLOAT = new Datatype(BaseType.FLOAT, 1);
    public static final Datatype DOUBLE = new Datatype(BaseType.DOUBLE, 1);

    /** What {@code Pack} wrote: a {@code byte[]}, or an {@code mpjbuf.Buffer}, which travels whole whatever the count. */
    public static final Datatype PACKED = new Datatype(BaseType.PACKED, 1);

    /** A slot of any array of references, which holds null or a serialisable object. */
    public static final Datatype OBJECT = new Datatype(BaseType.OBJECT, 1);

    // The markers that set the bounds of a struct.
    public static final Datatype LB = new Datatype(BaseType.LB, 0);
    public static final Datatype UB = new Datatype(BaseType.UB, 0);

    // Pairs of a value and an index, for MAXLOC and MINLOC.
    public static final Datatype SHORT2 = new Datatype(BaseType.SHORT, 2);
    public static final Datatype INT2 = new Datatype(BaseType.INT, 2);
    public static final Datatype LONG2 = new Datatype(BaseType.LONG, 2);
    public static final Datatype FLOAT2 = new Datatype(BaseType.FLOAT, 2);
    public static final Datatype DOUBLE2 = new Datatype(BaseType.DOUBLE, 2);

    public static final Op MAX = new Op(mpi.MPI.MAX);
    public static final Op MIN = new Op(mpi.MPI.MIN);
    public static final Op SUM = new Op(mpi.MPI.SUM);
    public static final Op PROD = new Op(mpi.MPI.PROD);
    public static final Op LAND = new Op(mpi.MPI.LAND);
    public static final Op LOR = new Op(mpi.MPI.LOR);
    public static final Op LXOR = new Op(mpi.MPI.LXOR);
    public static final Op BAND = new Op(mpi.MPI.BAND);
    public static final Op BOR = new Op(mpi.MPI.BOR);
    public static final Op BXOR = new Op(mpi.MPI.BXOR);
    public static final Op MAXLOC = new Op(mpi.MPI.MAXLOC);
    public static final Op MINLOC = new Op(mpi.MPI.MINLOC);

    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler();
    public static final Errhandler ERRORS_RETURN = new Errhandler();

    public static final Intracomm COMM_WORLD = new Intracomm(mpi.MPI.COMM_WORLD);
    public static final Comm COMM_SELF = new Intracomm(mpi.MPI.COMM_SELF);
    public static final Group GROUP_EMPTY = new Group(mpi.MPI.GROUP_EMPTY);
    public static final Request REQUEST_NULL = new Request(mpi.MPI.REQUEST_NULL, ANY_TAG);
    public static final Status EMPTY_STATUS = new Status();

    /** Java's null, which is what a rank gets that is left out of a new communicator. */
    public static final @Nullable Comm COMM_NULL = null;

    public static final @Nullable Group GROUP_NULL = null;

    /** The last of the launcher's three arguments is one of these. */
    private static final List<String> DEVICES = List.of("smpdev", "niodev", "hybdev", "mxdev", "native");

    private static final double SECONDS_PER_NANOSECOND = 1e-9;
    private static final long START_NANOS = System.nanoTime();

    public MPI() {}

    /**
     * Joins the job, at the start or after {@link #Finalize}. Returns a copy of the arguments, less the rank, the size and
     * the device if a launcher has put those first.
     */
    public static String[] Init(String @Nullable [] args) throws MPIException {
        Lifecycle.init();
        String[] given = args == null ? new String[0] : args;
        boolean launched = given.length >= 3 && given[2] != null && DEVICES.contains(given[2]);
        return Arrays.copyOfRange(given, launched ? 3 : 0, given.length);
    }

    /** The same as {@link #Init}, since any thread may call at any time. */
    public static String[] initThread(int required, int argc, String @Nullable [] args) {
        return Init(args);
    }

    /** Waits until all ranks have called it. A program may leave it out. */
    public static void Finalize() throws MPIException {
        Lifecycle.finish();
    }

    /** Whether the program is between {@link #Init} and {@link #Finalize}. */
    public static boolean Initialized() throws MPIException {
        return Lifecycle.initializer != null;
    }

    public static int queryThread() {
        return THREAD_MULTIPLE;
    }

    /** Whether this is the thread that called {@link #Init}. */
    public static boolean isMainThread() {
        return Thread.currentThread().equals(Lifecycle.initializer);
    }

    /** The name of this host. */
    public static String Get_processor_name() throws MPIException {
        return mpi.MPI.getProcessorName();
    }

    /** Seconds since about the start of the program, by a clock that never goes back. */
    public static double Wtime() throws MPIException {
        return (System.nanoTime() - START_NANOS) * SECONDS_PER_NANOSECOND;
    }

    /** The resolution of {@link #Wtime}, in seconds. */
    public static double Wtick() throws MPIException {
        return SECONDS_PER_NANOSECOND;
    }

    /** Does nothing: a buffered send keeps its copy on the heap. */
    public static void Buffer_attach(ByteBuffer buffer) throws MPIException {}

    /** Does nothing either. */
    public static void Buffer_attach(byte[] buffer) throws MPIException {}

    /** Does nothing either. */
    public static void Buffer_detach() throws MPIException {}

    /** Has no effect but on {@link #Errorhandler_get}. */
    public static void Errorhandler_set(Errhandler handler) throws MPIException {
        COMM_WORLD.Errhandler_set(handler);
    }

    public static Errhandler Errorhandler_get() throws MPIException {
        return COMM_WORLD.Errorhandler_get();
    }
}
