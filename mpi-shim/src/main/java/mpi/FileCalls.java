package mpi;

import io.rondo.comm.Communicator;
import io.rondo.comm.Duplication;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.file.DataAccess;
import io.rondo.file.FileOperation;
import io.rondo.file.OpenFile;
import io.rondo.progress.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link File}: takes the rank, checks buffers, runs operations, and gives failures to the handler. */
final class FileCalls implements Errhandler.Owner {
    final String name;
    final Communicator ranks;

    volatile Errhandler errhandler = MPI.ERRORS_RETURN;

    private final OpenFile file;

    /** The split collective that has begun and not ended. */
    private @Nullable Started split;

    private record Started(
            String call, FileOperation operation, @Nullable Lease lease) {}

    /** Opens a file, on a duplicate of the communicator. */
    FileCalls(Comm comm, String name, int mode, Info info) {
        String call = "new File";
        this.name = name;
        Map<String, String> hints = hintsOf(info);
        Session session = Library.enter();
        try {
            ranks = duplicate(session, comm.communicator(), call);
            file = new OpenFile(session.files(), ranks.context, ranks.collectives, name, mode);
            RondoException failure = file.open(call, hints).runHere().error();
            if (failure != null) {
                ranks.free();
                throw failure;
            }
        } catch (RondoException e) {
            throw handle(call, e);
        } finally {
            session.exit();
        }
    }

    @Override
    public MPIException raise(String call, RondoException failure) {
        file.noteReported(failure);
        return handle(call, failure);
    }

    /** A call that only asks the open file, and that makes no system call. */
    <T> T query(String call, Function<OpenFile, T> question) {
        return underLock(call, session -> question.apply(file));
    }

    /** Runs an operation that involves no other rank, and returns its result. */
    long run(String call, Function<OpenFile, FileOperation> prepare) {
        return underLock(call, session -> finish(prepare.apply(file)));
    }

    void runCollective(String call, Function<OpenFile, FileOperation> prepare) {
        underLock(call, session -> finish(orRefuse(call, false, () -> prepare.apply(file))));
    }

    /** A split collective that was never ended still runs to its end, and its failure is this call's. */
    void close() {
        underLock("close", session -> {
            FileOperation closing = file.close("close").runHere();
            ranks.free();
            Started unended = split;
            split = null;
            if (unended != null) {
                Session.end(unended.operation, unended.lease);
            }
            closing.releaseOrThrow();
            return closing;
        });
    }

    Status await(String call, DataAccess how, long offset, @Nullable Object buffer, int count, Datatype type) {
        return underLock(call, session -> end(start(session, call, how, offset, buffer, count, type, false)));
    }

    Request request(String call, DataAccess how, long offset, @Nullable Object buffer, int count, Datatype type) {
        return underLock(call, session -> {
            Started started = start(session, call, how, offset, buffer, count, type, true);
            return new Request(this, call, started.operation, started.lease);
        });
    }

    void beginSplit(String call, DataAccess how, long offset, @Nullable Object buffer, int count, Datatype type) {
        underLock(call, session -> {
            if (split != null) {
                throw ErrorClass.OTHER.error(
                        "%s has not been ended, and a file has one split collective at a time", split.call);
            }
            split = start(session, call, how, offset, buffer, count, type, true);
            return split;
        });
    }

    /** Any of the end calls will do, as in Open MPI. */
    Status endSplit(String call) {
        return underLock(call, session -> {
            Started begun = split;
            if (begun == null) {
                throw ErrorClass.OTHER.error("no split collective has begun");
            }
            split = null;
            session.settle(begun.operation, true, call);
            return end(begun);
        });
    }

    static Map<String, String> hintsOf(Info info) {
        return info.isNull() ? Map.of() : info.dup().entries();
    }

    private MPIException handle(String call, RondoException failure) {
        return errhandler.handle(call + " on \"" + name + "\"", failure);
    }

    private Started start(
            Session session,
            String call,
            DataAccess how,
            long offset,
            @Nullable Object buffer,
            int count,
            Datatype type,
            boolean nonblocking) {
        Supplier<Started> prepare = () -> {
            session.buffers.blocking = !nonblocking;
            Payload data = session.buffers.values(buffer, !how.writes, count, type);
            if (file.view().external32 && data.bytes() > 0) {
                checkOrder(buffer, type);
            }
            Lease lease = session.buffers.takeLease();
            try {
                return new Started(call, file.access(call, how, offset, data, type.map(), nonblocking), lease);
            } catch (RuntimeException e) {
                Lease.end(lease, Operation.DONE);
                throw e;
            }
        };
        Started started = how.collective ? orRefuse(call, nonblocking, prepare) : prepare.get();
        launch(started.operation, nonblocking);
        return started;
    }

    /** If this rank's arguments to a collective call are refused, the other ranks must not wait for it. */
    private <T> T orRefuse(String call, boolean nonblocking, Supplier<T> prepare) {
        try {
            return prepare.get();
        } catch (RuntimeException e) {
            ErrorClass likely = e instanceof NullPointerException ? ErrorClass.ARG : ErrorClass.BUFFER;
            launch(file.refuse(call, e instanceof RondoException known ? known : likely.error("%s", e)), nonblocking);
            throw e;
        }
    }

    private <T> T underLock(String call, Function<Session, T> body) {
        Session session = Library.enter();
        try {
            file.requireOpen();
            return body.apply(session);
        } catch (RondoException e) {
            throw raise(call, e);
        } finally {
            session.exit();
        }
    }

    private static void launch(FileOperation operation, boolean nonblocking) {
        if (nonblocking) {
            operation.runInBackground();
        } else {
            operation.runHere();
        }
    }

    private static long finish(FileOperation operation) {
        operation.runHere().releaseOrThrow();
        return operation.bytes();
    }

    private static Status end(Started done) {
        Status status = new Status(done.operation);
        Session.end(done.operation, done.lease);
        return status;
    }

    /** The conversion would see other numbers in the buffer than the program does. */
    private static void checkOrder(@Nullable Object buffer, Datatype type) {
        if (type.wide && buffer instanceof ByteBuffer bytes && !bytes.order().equals(ByteOrder.nativeOrder())) {
            throw ErrorClass.BUFFER.error(
                    "the ByteBuffer's byte order is %s, but external32 is converted from and to native order; call"
                            + " order(ByteOrder.nativeOrder()) on it before filling it, or pass a typed view such as"
                            + " asIntBuffer()",
                    bytes.order());
        }
    }

    private static Communicator duplicate(Session session, Communicator original, String call) {
        if (original.isInter()) {
            throw ErrorClass.COMM.error("a file is opened by an intracommunicator: merge this one first");
        }
        @Nullable Communicator[] duplicate = new Communicator[1];
        session.finish(Duplication.start(original, made -> duplicate[0] = made), call);
        return Objects.requireNonNull(duplicate[0]);
    }
}
