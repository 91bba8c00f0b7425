package mpi;

import io.rondo.collective.op.Operator;
import io.rondo.comm.ProcessGroup;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.rma.Action;
import io.rondo.runtime.AllSettings;
import io.rondo.runtime.ProgramThreads;
import io.rondo.transport.ProcessTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The start and the end of an MPI program, and all predefined objects and constants.
 *
 * <pre>{@code
 * MPI.Init(args);
 * int[] sum = {MPI.COMM_WORLD.getRank()};
 * MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
 * MPI.Finalize();
 * }</pre>
 *
 * <p>The constants have Open MPI's values.
 */
public final class MPI {
    /** The version of the standard, before the dot. */
    public static final int VERSION = 3;

    /** The version of the standard, after the dot. */
    public static final int SUBVERSION = 1;

    /** Receives from whichever rank sends. */
    public static final int ANY_SOURCE = -1;

    /** Receives a message with any tag. */
    public static final int ANY_TAG = -1;

    /** A rank to and from which every operation does nothing, at once. */
    public static final int PROC_NULL = -2;

    /** What the root of a collective on an intercommunicator passes as the root. */
    public static final int ROOT = -4;

    /** No rank, index, count or colour. */
    public static final int UNDEFINED = -32766;

    /** The most that a buffered message takes of the attached buffer beyond its data. */
    public static final int BSEND_OVERHEAD = 128;

    /** The program has one thread. */
    public static final int THREAD_SINGLE = 0;

    /** Only the thread that called Init makes calls. */
    public static final int THREAD_FUNNELED = 1;

    /** Any thread makes calls, but one at a time. */
    public static final int THREAD_SERIALIZED = 2;

    /** Any thread makes calls at any time. */
    public static final int THREAD_MULTIPLE = 3;

    /** The same communicator, or groups with the same members in the same order. */
    public static final int IDENT = 0;

    /** Two communicators with the same members in the same order. */
    public static final int CONGRUENT = 1;

    /** The same members in another order. */
    public static final int SIMILAR = 2;

    /** Different members. */
    public static final int UNEQUAL = 3;

    /** The topology of a grid. */
    public static final int CART = 1;

    /** The topology of a graph that every rank knows. */
    public static final int GRAPH = 2;

    /** The topology of a distributed graph. */
    public static final int DIST_GRAPH = 3;

    /** Never the key of an attribute. */
    public static final int KEYVAL_INVALID = -1;

    /** The key, not the value, of the highest tag. */
    public static final int TAG_UB = 0;

    /** The key of the host's rank, which is {@link #PROC_NULL}. */
    public static final int HOST = 1;

    /** The key of the rank that can do I/O, which is {@link #ANY_SOURCE}: all can. */
    public static final int IO = 2;

    /** The key of whether all ranks' clocks agree, which is false. */
    public static final int WTIME_IS_GLOBAL = 3;

    /** The key of this program's position on the launcher's command line. */
    public static final int APPNUM = 4;

    /** The key of the highest error code. */
    public static final int LASTUSEDCODE = 5;

    /** The key of how many processes can run, which is the size of the world. */
    public static final int UNIVERSE_SIZE = 6;

    /** The key of a window's address. */
    public static final int WIN_BASE = 7;

    /** The key of a window's size. */
    public static final int WIN_SIZE = 8;

    /** The key of a window's displacement unit. */
    public static final int WIN_DISP_UNIT = 9;

    /** The room for the name of a communicator or a datatype, with the zero that C appends. */
    public static final int MAX_OBJECT_NAME = 64;

    /** The room for a key of an {@link Info}, with the zero that C appends. */
    public static final int MAX_INFO_KEY = 36;

    /** The room for a value of an {@link Info}, with the zero that C appends. */
    public static final int MAX_INFO_VAL = 256;

    /** The room for the name of a port, with the zero that C appends. */
    public static final int MAX_PORT_NAME = 1024;

    /** The room for the name of a file's data representation, with the zero that C appends. */
    public static final int MAX_DATAREP_STRING = 128;

    /** No error. */
    public static final int SUCCESS = 0;

    /** A buffer is missing, too small, read-only or not a buffer. */
    public static final int ERR_BUFFER = 1;

    /** A count is negative or too large. */
    public static final int ERR_COUNT = 2;

    /** A datatype is null, uncommitted or unfit. */
    public static final int ERR_TYPE = 3;

    /** A tag is negative. */
    public static final int ERR_TAG = 4;

    /** A communicator is null or of the wrong kind. */
    public static final int ERR_COMM = 5;

    /** There is no such rank. */
    public static final int ERR_RANK = 6;

    /** A request or a message is null or in the wrong state. */
    public static final int ERR_REQUEST = 7;

    /** There is no such root. */
    public static final int ERR_ROOT = 8;

    /** A group is null or unfit. */
    public static final int ERR_GROUP = 9;

    /** An operation is null or does not apply to the datatype. */
    public static final int ERR_OP = 10;

    /** A communicator lacks the topology that the call needs. */
    public static final int ERR_TOPOLOGY = 11;

    /** The dimensions of a grid are impossible. */
    public static final int ERR_DIMS = 12;

    /** Some other argument is wrong. */
    public static final int ERR_ARG = 13;

    /** The cause is unknown. */
    public static final int ERR_UNKNOWN = 14;

    /** A message is longer than the buffer that receives it. */
    public static final int ERR_TRUNCATE = 15;

    /** The cause is known, but has no class. */
    public static final int ERR_OTHER = 16;

    /** The library is at fault. */
    public static final int ERR_INTERN = 17;

    /** One of several requests failed. */
    public static final int ERR_IN_STATUS = 18;

    /** A request has neither failed nor completed. */
    public static final int ERR_PENDING = 19;

    /** Access to a file is denied. */
    public static final int ERR_ACCESS = 20;

    /** The mode for opening a file is wrong. */
    public static final int ERR_AMODE = 21;

    /** An assertion about a window is wrong. */
    public static final int ERR_ASSERT = 22;

    /** A file name is malformed. */
    public static final int ERR_BAD_FILE = 23;

    /** A base address is wrong. */
    public static final int ERR_BASE = 24;

    /** Converting data for a file failed. */
    public static final int ERR_CONVERSION = 25;

    /** A displacement is wrong. */
    public static final int ERR_DISP = 26;

    /** A data representation is already registered. */
    public static final int ERR_DUP_DATAREP = 27;

    /** A file already exists. */
    public static final int ERR_FILE_EXISTS = 28;

    /** A file is open elsewhere. */
    public static final int ERR_FILE_IN_USE = 29;

    /** A file handle is null. */
    public static final int ERR_FILE = 30;

    /** An info key is empty or too long. */
    public static final int ERR_INFO_KEY = 31;

    /** An info object lacks the key. */
    public static final int ERR_INFO_NOKEY = 32;

    /** An info value is empty or too long. */
    public static final int ERR_INFO_VALUE = 33;

    /** An info object is null. */
    public static final int ERR_INFO = 34;

    /** Input or output failed. */
    public static final int ERR_IO = 35;

    /** An attribute key is unknown or predefined. */
    public static final int ERR_KEYVAL = 36;

    /** The type of a lock is wrong. */
    public static final int ERR_LOCKTYPE = 37;

    /** A service name is unknown. */
    public static final int ERR_NAME = 38;

    /** Memory has run out. */
    public static final int ERR_NO_MEM = 39;

    /** The ranks disagree on the arguments of a collective. */
    public static final int ERR_NOT_SAME = 40;

    /** A disk is full. */
    public static final int ERR_NO_SPACE = 41;

    /** A file does not exist. */
    public static final int ERR_NO_SUCH_FILE = 42;

    /** A port name is wrong. */
    public static final int ERR_PORT = 43;

    /** A quota is exceeded. */
    public static final int ERR_QUOTA = 44;

    /** A file is read-only. */
    public static final int ERR_READ_ONLY = 45;

    /** Accesses to a window conflict. */
    public static final int ERR_RMA_CONFLICT = 46;

    /** Accesses to a window are wrongly synchronised. */
    public static final int ERR_RMA_SYNC = 47;

    /** A service name is not published. */
    public static final int ERR_SERVICE = 48;

    /** A size is wrong. */
    public static final int ERR_SIZE = 49;

    /** Starting processes failed. */
    public static final int ERR_SPAWN = 50;

    /** A data representation is unknown. */
    public static final int ERR_UNSUPPORTED_DATAREP = 51;

    /** A file does not allow the operation. */
    public static final int ERR_UNSUPPORTED_OPERATION = 52;

    /** A window is null. */
    public static final int ERR_WIN = 53;

    /** An access does not lie in its target's window. Rondo's addition, like the next three, with Open MPI's value in C. */
    public static final int ERR_RMA_RANGE = 68;

    /** A buffer cannot be attached to a window. */
    public static final int ERR_RMA_ATTACH = 69;

    /** A window is of the wrong flavor for the call. */
    public static final int ERR_RMA_FLAVOR = 70;

    /** The ranks of a window cannot share memory. */
    public static final int ERR_RMA_SHARED = 71;

    /** A peer has aborted. */
    public static final int ERR_PROC_ABORTED = 74;

    /** No error code is higher. */
    public static final int ERR_LASTCODE = 92;

    /** Never raised; Open MPI leaves it 0. */
    public static final int ERR_SYSRESOURCE = 0;

    /** An array in row-major order. */
    public static final int ORDER_C = 0;

    /** An array in column-major order. */
    public static final int ORDER_FORTRAN = 1;

    /** A dimension is distributed in blocks. */
    public static final int DISTRIBUTE_BLOCK = 0;

    /** A dimension is dealt out in turns. */
    public static final int DISTRIBUTE_CYCLIC = 1;

    /** A dimension is not distributed. */
    public static final int DISTRIBUTE_NONE = 2;

    /** The default block size of a distribution. */
    public static final int DISTRIBUTE_DFLT_DARG = -1;

    /** Creates a file that does not exist. */
    public static final int MODE_CREATE = 1;

    /** Opens a file for reading. */
    public static final int MODE_RDONLY = 2;

    /** Opens a file for writing. */
    public static final int MODE_WRONLY = 4;

    /** Opens a file for reading and writing. */
    public static final int MODE_RDWR = 8;

    /** Deletes a file when it is closed. */
    public static final int MODE_DELETE_ON_CLOSE = 16;

    /** Nobody else has the file open. */
    public static final int MODE_UNIQUE_OPEN = 32;

    /** Fails if the file exists. */
    public static final int MODE_EXCL = 64;

    /** Starts at the end of a file. */
    public static final int MODE_APPEND = 128;

    /** A file is used only in sequence. */
    public static final int MODE_SEQUENTIAL = 256;

    /** Nobody holds a conflicting lock on the window. */
    public static final int MODE_NOCHECK = 1;

    /** No access to the window precedes the fence. */
    public static final int MODE_NOPRECEDE = 2;

    /** Nobody will put into the local window. */
    public static final int MODE_NOPUT = 4;

    /** The local window was not stored to. */
    public static final int MODE_NOSTORE = 8;

    /** No access to the window follows the fence. */
    public static final int MODE_NOSUCCEED = 16;

    /** Seeks from the start of a file. */
    public static final int SEEK_SET = 600;

    /** Seeks from the current position. */
    public static final int SEEK_CUR = 602;

    /** Seeks from the end of a file. */
    public static final int SEEK_END = 604;

    /** A file's view starts at the shared position. */
    public static final int DISPLACEMENT_CURRENT = -54278278;

    /** Locks a window for one rank. */
    public static final int LOCK_EXCLUSIVE = 1;

    /** Locks a window for several ranks. */
    public static final int LOCK_SHARED = 2;

    /** No datatype. */
    public static final Datatype DATATYPE_NULL =
            new Datatype(BasicType.BYTE.datatype, null, new Attributes(Datatype.class));

    /** A {@code byte}, which reductions read as unsigned. */
    public static final Datatype BYTE = BasicType.BYTE.datatype;

    /** A {@code char}. */
    public static final Datatype CHAR = BasicType.CHAR.datatype;

    /** A {@code short}. */
    public static final Datatype SHORT = BasicType.SHORT.datatype;

    /** A {@code boolean}. */
    public static final Datatype BOOLEAN = BasicType.BOOLEAN.datatype;

    /** An {@code int}. */
    public static final Datatype INT = BasicType.INT.datatype;

    /** A {@code long}. */
    public static final Datatype LONG = BasicType.LONG.datatype;

    /** A {@code float}. */
    public static final Datatype FLOAT = BasicType.FLOAT.datatype;

    /** A {@code double}. */
    public static final Datatype DOUBLE = BasicType.DOUBLE.datatype;

    /** An IEEE half-precision number, held in a {@code short}. Open MPI lacks it. */
    public static final Datatype FLOAT16 = BasicType.FLOAT16.datatype;

    /** The upper half of a {@code float}, held in a {@code short}. Open MPI lacks it. */
    public static final Datatype BFLOAT16 = BasicType.BFLOAT16.datatype;

    /** Two floats: a real and an imaginary part. */
    public static final Datatype FLOAT_COMPLEX = BasicType.FLOAT_COMPLEX.datatype;

    /** Two doubles: a real and an imaginary part. */
    public static final Datatype DOUBLE_COMPLEX = BasicType.DOUBLE_COMPLEX.datatype;

    /** A byte that {@link Comm#pack} wrote. */
    public static final Datatype PACKED = BasicType.PACKED.datatype;

    /** A pair of an {@code int} and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype INT2 = BasicType.INT2.datatype;

    /** A pair of a {@code short} and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype SHORT_INT = BasicType.SHORT_INT.datatype;

    /** A pair of a {@code long} and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype LONG_INT = BasicType.LONG_INT.datatype;

    /** A pair of a {@code float} and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype FLOAT_INT = BasicType.FLOAT_INT.datatype;

    /** A pair of a {@code double} and an index, for {@link #MINLOC} and {@link #MAXLOC}. */
    public static final Datatype DOUBLE_INT = BasicType.DOUBLE_INT.datatype;

    /** Reads and writes {@link #INT2} pairs in a buffer. */
    public static final Int2 int2 = new Int2();

    /** Reads and writes {@link #SHORT_INT} pairs in a buffer. */
    public static final ShortInt shortInt = new ShortInt();

    /** Reads and writes {@link #LONG_INT} pairs in a buffer. */
    public static final LongInt longInt = new LongInt();

    /** Reads and writes {@link #FLOAT_INT} pairs in a buffer. */
    public static final FloatInt floatInt = new FloatInt();

    /** Reads and writes {@link #DOUBLE_INT} pairs in a buffer. */
    public static final DoubleInt doubleInt = new DoubleInt();

    /** The maximum. */
    public static final Op MAX = Op.predefined(Operator.MAX);

    /** The minimum. */
    public static final Op MIN = Op.predefined(Operator.MIN);

    /** The sum. */
    public static final Op SUM = Op.predefined(Operator.SUM);

    /** The product. */
    public static final Op PROD = Op.predefined(Operator.PROD);

    /** Logical and. */
    public static final Op LAND = Op.predefined(Operator.LAND);

    /** Logical or. */
    public static final Op LOR = Op.predefined(Operator.LOR);

    /** Logical exclusive or. */
    public static final Op LXOR = Op.predefined(Operator.LXOR);

    /** Bitwise and. */
    public static final Op BAND = Op.predefined(Operator.BAND);

    /** Bitwise or. */
    public static final Op BOR = Op.predefined(Operator.BOR);

    /** Bitwise exclusive or. */
    public static final Op BXOR = Op.predefined(Operator.BXOR);

    /** The pair with the highest value, and of those the lowest index. */
    public static final Op MAXLOC = Op.predefined(Operator.MAXLOC);

    /** The pair with the lowest value, and of those the lowest index. */
    public static final Op MINLOC = Op.predefined(Operator.MINLOC);

    /** Replaces the target. For one-sided calls only. */
    public static final Op REPLACE = Op.oneSided("REPLACE", Action.REPLACE);

    /** Leaves the target alone. For one-sided calls only. */
    public static final Op NO_OP = Op.oneSided("NO_OP", Action.NO_OP);

    /** No hints. */
    public static final Info INFO_NULL = new Info(null, true);

    /**
     * How this process was started: {@code command} (the main class), {@code argv} (what {@link #Init} was given),
     * {@code maxprocs}, {@code soft}, {@code host}, {@code arch}, {@code wdir} and {@code thread_level}.
     */
    public static final Info INFO_ENV = new Info(Map.of(), true);

    /** On an error, prints it and ends the job with the error class as its exit status. The default. */
    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler("ERRORS_ARE_FATAL", true);

    /** Acts as {@link #ERRORS_ARE_FATAL}, since a job cannot outlive some of its ranks. */
    public static final Errhandler ERRORS_ABORT = new Errhandler("ERRORS_ABORT", true);

    /** On an error, throws {@link MPIException}. */
    public static final Errhandler ERRORS_RETURN = new Errhandler("ERRORS_RETURN", false);

    /** All the ranks of the job. */
    public static final Intracomm COMM_WORLD = new Intracomm();

    /** This rank alone. */
    public static final Intracomm COMM_SELF = new Intracomm();

    /** The group without members. */
    public static final Group GROUP_EMPTY = new Group(ProcessGroup.EMPTY);

    /** A null request, for the unused places of an array. */
    public static final Request REQUEST_NULL = new Request(COMM_WORLD.errors, "REQUEST_NULL", null, null);

    private static final double SECONDS_PER_NANOSECOND = 1e-9;

    /** Of no use: it exists because Open MPI's class has it. */
    public MPI() {}

    /** Joins the job at {@link #THREAD_SINGLE}, and returns a copy of the arguments. A rank with no launcher is alone. */
    public static String[] Init(String @Nullable [] args) throws MPIException {
        InitThread(args, THREAD_SINGLE);
        return args == null ? new String[0] : args.clone();
    }

    /** Joins the job, and returns the level of thread support in force, which is the one required. */
    public static int InitThread(String @Nullable [] args, int required) throws MPIException {
        int level = Math.max(THREAD_SINGLE, Math.min(required, THREAD_MULTIPLE));
        Library.start(level);
        describeProcess(args == null ? new String[0] : args, level);
        if (AllSettings.finalizesAtExit(Library.session().rank.settings())) {
            Library.session().rank.finishAtExit(MPI::finalizeUnlessDone);
        }
        return level;
    }

    /** Leaves the job, once all ranks have called it. A rank that ends without it fails the job, unless {@code RONDO_FINALIZE_OPTIONAL} is set. */
    public static void Finalize() throws MPIException {
        Library.finish();
    }

    /** Whether {@link #Init} has been called, even if {@link #Finalize} has too. */
    public static boolean isInitialized() throws MPIException {
        return Library.session != null || Library.finalized;
    }

    /** Whether {@link #Finalize} has been called. */
    public static boolean isFinalized() throws MPIException {
        return Library.finalized;
    }

    /** The level of thread support in force. */
    public static int queryThread() throws MPIException {
        return Library.session().threadLevel;
    }

    /** Whether this is the thread that called {@link #Init}. */
    public static boolean isThreadMain() throws MPIException {
        return Thread.currentThread().equals(Library.session().mainThread);
    }

    /** The version of the standard that the library implements. */
    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    /** The name and release of the library. */
    public static String getLibVersion() {
        return "Rondo " + RondoVersion.VERSION;
    }

    /** The name of this host. */
    public static String getProcessorName() throws MPIException {
        ProcessTable processes = Library.session().rank.processes();
        return processes.hostName(processes.rank);
    }

    /** Seconds since {@link #Init}, by a clock that never goes back. */
    public static double wtime() throws MPIException {
        long start = Library.session().startNanos;
        return (System.nanoTime() - start) * SECONDS_PER_NANOSECOND;
    }

    /** The resolution of {@link #wtime}, in seconds. */
    public static double wtick() throws MPIException {
        Library.session();
        return SECONDS_PER_NANOSECOND;
    }

    /** Gives buffered sends as much room as the array has. Each takes its data and {@link #BSEND_OVERHEAD}. */
    public static void attachBuffer(byte[] buffer) throws MPIException {
        COMM_WORLD.run("attachBuffer", session -> session.attach(buffer));
    }

    /** Waits until all buffered messages have left, and returns the array that was attached. */
    public static byte[] detachBuffer() throws MPIException {
        return COMM_WORLD.call("detachBuffer", Session::detach);
    }

    /** A hint for profilers, which the library itself ignores. */
    public static void pControl(int level, @Nullable Object argument) {}

    /** A direct buffer of zeros in native byte order. Works before {@link #Init}, like the others of its kind. */
    public static ByteBuffer newByteBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Byte.BYTES);
        return NioBuffers.allocated(bytes, bytes);
    }

    /** A direct buffer of zeros in native byte order. */
    public static CharBuffer newCharBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Character.BYTES);
        return NioBuffers.allocated(bytes, bytes.asCharBuffer());
    }

    /** A direct buffer of zeros in native byte order. */
    public static ShortBuffer newShortBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Short.BYTES);
        return NioBuffers.allocated(bytes, bytes.asShortBuffer());
    }

    /** A direct buffer of zeros in native byte order. */
    public static IntBuffer newIntBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Integer.BYTES);
        return NioBuffers.allocated(bytes, bytes.asIntBuffer());
    }

    /** A direct buffer of zeros in native byte order. */
    public static LongBuffer newLongBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Long.BYTES);
        return NioBuffers.allocated(bytes, bytes.asLongBuffer());
    }

    /** A direct buffer of zeros in native byte order. */
    public static FloatBuffer newFloatBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Float.BYTES);
        return NioBuffers.allocated(bytes, bytes.asFloatBuffer());
    }

    /** A direct buffer of zeros in native byte order. */
    public static DoubleBuffer newDoubleBuffer(int capacity) {
        ByteBuffer bytes = allocate(capacity, Double.BYTES);
        return NioBuffers.allocated(bytes, bytes.asDoubleBuffer());
    }

    /**
     * A view from {@code offset} to the capacity, in native byte order. It moves the buffer's position there, and clears
     * its limit.
     */
    public static ByteBuffer slice(ByteBuffer buf, int offset) {
        return ((ByteBuffer) NioBuffers.slice(buf, offset)).order(ByteOrder.nativeOrder());
    }

    /** A view of an array from {@code offset} to its end, in native byte order. */
    public static ByteBuffer slice(byte[] array, int offset) {
        return slice(ByteBuffer.wrap(array), offset);
    }

    /** A view from {@code offset} to the capacity. It moves the buffer's position there, and clears its limit. */
    public static CharBuffer slice(CharBuffer buf, int offset) {
        return (CharBuffer) NioBuffers.slice(buf, offset);
    }

    /** A view of an array from {@code offset} to its end. */
    public static CharBuffer slice(char[] array, int offset) {
        return slice(CharBuffer.wrap(array), offset);
    }

    /** A view from {@code offset} to the capacity. It moves the buffer's position there, and clears its limit. */
    public static ShortBuffer slice(ShortBuffer buf, int offset) {
        return (ShortBuffer) NioBuffers.slice(buf, offset);
    }

    /** A view of an array from {@code offset} to its end. */
    public static ShortBuffer slice(short[] array, int offset) {
        return slice(ShortBuffer.wrap(array), offset);
    }

    /** A view from {@code offset} to the capacity. It moves the buffer's position there, and clears its limit. */
    public static IntBuffer slice(IntBuffer buf, int offset) {
        return (IntBuffer) NioBuffers.slice(buf, offset);
    }

    /** A view of an array from {@code offset} to its end. */
    public static IntBuffer slice(int[] array, int offset) {
        return slice(IntBuffer.wrap(array), offset);
    }

    /** A view from {@code offset} to the capacity. It moves the buffer's position there, and clears its limit. */
    public static LongBuffer slice(LongBuffer buf, int offset) {
        return (LongBuffer) NioBuffers.slice(buf, offset);
    }

    /** A view of an array from {@code offset} to its end. */
    public static LongBuffer slice(long[] array, int offset) {
        return slice(LongBuffer.wrap(array), offset);
    }

    /** A view from {@code offset} to the capacity. It moves the buffer's position there, and clears its limit. */
    public static FloatBuffer slice(FloatBuffer buf, int offset) {
        return (FloatBuffer) NioBuffers.slice(buf, offset);
    }

    /** A view of an array from {@code offset} to its end. */
    public static FloatBuffer slice(float[] array, int offset) {
        return slice(FloatBuffer.wrap(array), offset);
    }

    /** A view from {@code offset} to the capacity. It moves the buffer's position there, and clears its limit. */
    public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
        return (DoubleBuffer) NioBuffers.slice(buf, offset);
    }

    /** A view of an array from {@code offset} to its end. */
    public static DoubleBuffer slice(double[] array, int offset) {
        return slice(DoubleBuffer.wrap(array), offset);
    }

    private static void describeProcess(String[] args, int threadLevel) {
        Map<String, String> entries = INFO_ENV.entries();
        String size = Integer.toString(Library.session().rank.processes().size());
        entries.put("command", ProgramThreads.mainClass());
        entries.put("argv", String.join(" ", args));
        entries.put("maxprocs", size);
        entries.put("soft", size);
        entries.put("host", getProcessorName());
        entries.put("arch", System.getProperty("os.arch"));
        entries.put("wdir", System.getProperty("user.dir"));
        entries.put(
                "thread_level",
                "MPI_THREAD_"
                        + List.of("SINGLE", "FUNNELED", "SERIALIZED", "MULTIPLE")
                                .get(threadLevel));
    }

    private static void finalizeUnlessDone() {
        if (!isFinalized()) {
            Finalize();
        }
    }

    private static ByteBuffer allocate(int capacity, int elementBytes) {
        if (capacity < 0 || capacity > Integer.MAX_VALUE / elementBytes) {
            throw new IllegalArgumentException("a direct buffer cannot hold " + capacity + " elements of "
                    + elementBytes + " bytes; beyond 2 GiB, use an array");
        }
        return ByteBuffer.allocateDirect(capacity * elementBytes).order(ByteOrder.nativeOrder());
    }
}
