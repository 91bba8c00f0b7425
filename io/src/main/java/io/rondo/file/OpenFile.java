package io.rondo.file;

import io.rondo.collective.Agreement.Table;
import io.rondo.collective.CommCollectives;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.file.DataAccess.Positioning;
import io.rondo.file.FileGroup.Kind;
import io.rondo.file.FileOperation.Body;
import io.rondo.protocol.CloseWait;
import io.rondo.protocol.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file as one of the ranks that have opened it sees it. Its methods are called with the rank's lock held. Most check what
 * they can at once, and return the rest of the work as an operation for the caller to run.
 *
 * <p>Collective calls run one after another, in the order they were made, and so do independent nonblocking ones. The two
 * queues are apart, since an independent call must not wait for other ranks.
 */
public final class OpenFile {
    // As in class MPI.
    private static final int SEEK_SET = 600;
    private static final int SEEK_CUR = 602;
    private static final int SEEK_END = 604;
    private static final int DISPLACEMENT_CURRENT = -54278278;

    final String name;

    private final OpenFiles files;
    private final FileGroup group;
    private final AccessMode mode;
    private final SharedPointer shared;
    private final CloseWait closeWait;

    // The last operation of each queue, and the last that will move the shared pointer.
    private List<FileOperation> lastCollective = List.of();
    private List<FileOperation> lastNonblocking = List.of();
    private List<FileOperation> lastOrdered = List.of();

    private boolean closed;

    // Collective operations write these without the lock.
    private volatile @Nullable PosixFile descriptor;
    private volatile View view = new View();
    private volatile FileHints hints;
    private volatile boolean atomic;

    /**
     * Whether several nodes write the file over NFS. Its clients write back whole pages from caches that only a lock keeps
     * coherent, so every access is then made as in atomic mode.
     */
    private volatile boolean incoherent;

    /** The individual file pointer, as a position in the view. */
    private volatile long pointer;

    /** The failure of a nonblocking write, until the program has heard of one. It may never wait for the request. */
    private volatile @Nullable RondoException unreported;

    /** Null until the file is open. */
    private volatile @Nullable CollectiveAccess collectiveAccess;

    /** A file that is yet to be opened, on a communicator that nothing else uses. */
    public OpenFile(OpenFiles files, Context context, CommCollectives collectives, String name, int mode) {
        this.files = files;
        this.name = name;
        this.mode = new AccessMode(mode);
        group = new FileGroup(context, collectives, files.p2p.processes);
        shared = new SharedPointer(files.p2p, context);
        closeWait = new CloseWait(
                files.p2p,
                context,
                (rank, message) -> new FileMessage(FileMessage.Kind.CLOSE, context.rank, message.ordinal())
                        .send(files.p2p, context, rank));
        hints = FileHints.defaults(group.nodes);
        files.byId.put(context.id(), this);
        files.p2p.contexts.setName(context.id(), "the file's communicator");
    }

    /** Opens it on all ranks or on none. */
    public FileOperation open(String call, Map<String, String> givenHints) {
        FileHints wanted = hints.with(givenHints, group.size, files.notices);
        boolean nearRoot = files.p2p.sharesMemoryWith(group.context.peer(0));
        return collective(call, operation -> {
            try {
                openEverywhere(operation, wanted, nearRoot);
            } catch (RondoException e) {
                operation.runLocked(this::forget);
                if (descriptor != null) {
                    descriptor.close();
                }
                throw e;
            }
        });
    }

    /** Closes it once all calls on it have ended, and even if it fails. */
    public FileOperation close(String call) {
        FileOperation closing = collective(call, operation -> {
            boolean together = false;
            try {
                together = group.meetToClose(operation, closeWait, this::forget);
            } finally {
                if (together) {
                    group.agreeOnSuccess(operation, Kind.CLOSE, this::release);
                } else {
                    release();
                }
            }
            if (closeWait.leftFor() >= 0) {
                files.notices.say("close on \"" + name + "\" returns early, since the file's rank "
                        + closeWait.leftFor() + " has not called it and is waiting for this rank");
            }
        });
        closed = true;
        return closing.after(pending());
    }

    /** Says that the program has been told of a failure, so that sync and close need not bring it up. */
    public void noteReported(Throwable failure) {
        if (failure.equals(unreported)) {
            unreported = null;
        } else if (failure.getCause() != null) {
            noteReported(failure.getCause());
        }
    }

    public void requireOpen() {
        if (closed) {
            throw ErrorClass.FILE.error("it has been closed");
        }
    }

    /** Stands in for a collective call whose arguments were refused, so that the other ranks fail too. */
    public FileOperation refuse(String call, RondoException reason) {
        return collective(
                call,
                operation -> group.agree(operation, Kind.FAILED, () -> {
                    throw reason;
                }));
    }

    public FileOperation sync(String call) {
        Runnable store = () -> {
            posix().sync();
            throwUnreported();
        };
        return collective(call, operation -> group.agreeOnSuccess(operation, Kind.SYNC, store))
                .after(pending());
    }

    /** The operation's bytes are the size. */
    public FileOperation size(String call) {
        return operation(call, operation -> posix().size());
    }

    /** Sets the size, or with {@code preallocate} reserves room and never shortens the file. */
    public FileOperation resize(String call, long bytes, boolean preallocate) {
        if (bytes < 0) {
            throw ErrorClass.ARG.error("the size %d is negative", bytes);
        }
        mode.requireAllowed(true);
        Kind kind = preallocate ? Kind.PREALLOCATE : Kind.SET_SIZE;
        Runnable change = preallocate ? () -> posix().preallocate(bytes) : () -> posix().setSize(bytes);
        return collective(call, operation -> {
                    group.agree(operation, kind, () -> new long[] {bytes}).requireSame(0, "the size");
                    group.onRoot(operation, kind, change);
                })
                .after(pending());
    }

    public boolean isAtomic() {
        return atomic;
    }

    public FileOperation setAtomic(String call, boolean flag) {
        return collective(call, operation -> {
            group.agree(operation, Kind.SET_ATOMICITY, () -> new long[] {flag ? 1 : 0})
                    .requireSame(0, "the flag");
            atomic = flag;
        });
    }

    public Map<String, String> hints() {
        return hints.report();
    }

    public FileOperation addHints(String call, Map<String, String> more) {
        FileHints wanted = hints.with(more, group.size, files.notices);
        return collective(
                call,
                operation -> hints = wanted.asAgreed(group.agree(operation, Kind.SET_INFO, () -> wanted.toRow(0))));
    }

    public View view() {
        return view;
    }

    /** Also takes hints, and puts both file pointers at the start of the view. */
    public FileOperation setView(
            String call,
            long displacement,
            long etypeBytes,
            TypeMap filetype,
            String representation,
            Map<String, String> more) {
        boolean current = displacement == DISPLACEMENT_CURRENT;
        if (current && !mode.has(AccessMode.SEQUENTIAL)) {
            throw ErrorClass.DISP.error("DISPLACEMENT_CURRENT needs a file that was opened with MODE_SEQUENTIAL");
        }
        View next = new View(current ? 0 : displacement, etypeBytes, filetype, isExternal32(representation));
        FileHints wanted = hints.with(more, group.size, files.notices);
        return collective(call, operation -> {
            Table table = group.agree(operation, Kind.SET_VIEW, () -> wanted.toRow(next.external32 ? 1 : 0));
            table.requireSame(0, "the data representation");
            long was = group.fromRoot(operation, Kind.SET_VIEW, () -> shared.getAndSet(0));
            hints = wanted.asAgreed(table);
            view = current ? next.movedTo(view.offsetOf(was)) : next;
            pointer = 0;
        });
    }

    /** The individual file pointer, in etypes. */
    public long position() {
        return pointer / view.etypeBytes;
    }

    /** The shared file pointer, in etypes. */
    public long sharedPosition(String call) {
        return advanceShared(0, call) / view.etypeBytes;
    }

    public long byteOffset(long etypes) {
        return view.offsetOf(view.move(0, etypes));
    }

    public FileOperation seek(String call, long etypes, int whence) {
        requireValid(whence);
        return operation(call, operation -> pointer = sought(pointer, etypes, whence));
    }

    public FileOperation seekShared(String call, long etypes, int whence) {
        requireValid(whence);
        return collective(call, operation -> {
            Table table = group.agree(operation, Kind.SEEK_SHARED, () -> new long[] {etypes, whence});
            table.requireSame(0, "the offset");
            table.requireSame(1, "where they seek from");
            group.onRoot(
                    operation, Kind.SEEK_SHARED, () -> shared.getAndSet(sought(shared.getAndAdd(0), etypes, whence)));
        });
    }

    /**
     * A read or a write. A file pointer moves on by all that is asked for, and at once, except in an ordered access.
     *
     * @param etypes the offset, if the access has one
     * @param type of the buffer's elements
     */
    public FileOperation access(
            String call, DataAccess how, long etypes, Payload buffer, TypeMap type, boolean nonblocking) {
        View seen = view;
        FileBuffer data = new FileBuffer(buffer, type, seen.external32);
        mode.requireAllowed(how.writes);
        if (how.writes && data.bytes > 0 && seen.isEmpty()) {
            throw ErrorClass.ARG.error("the view's filetype is empty, and has no place for %d bytes", data.bytes);
        }
        boolean ordered = how.collective && how.positioning == Positioning.SHARED;
        Body body;
        if (ordered) {
            body = operation -> inOrder(operation, how.writes, seen, data);
        } else {
            Share share = new Share(posix(), seen, claim(call, how.positioning, etypes, data.bytes), data, how.writes);
            body = operation -> how.collective
                    ? together(operation, share)
                    : new IndependentAccess(operation, share).run(atomic || incoherent);
        }
        body = nonblocking && how.writes ? notingFailure(body) : body;
        FileOperation access = how.collective ? collectiveWithResult(call, body) : operation(call, body);
        if (ordered) {
            lastOrdered = List.of(access);
        } else if (nonblocking && !how.collective) {
            lastNonblocking = List.of(access.after(lastNonblocking));
        }
        return access;
    }

    void onMessage(FileMessage message) {
        switch (message.kind()) {
            case ADVANCE -> shared.answer(message.sender(), message.value());
            case CLOSE ->
                closeWait.onMessage(
                        message.sender(),
                        CloseWait.Message.values()[(int) message.value()],
                        !lastCollective.get(0).isDone());
        }
    }

    /** Stops serving other ranks, and gives up the memory that it shares with them. */
    void forget() {
        closed = true;
        if (!files.byId.remove(group.context.id(), this)) {
            return;
        }
        shared.close();
        if (collectiveAccess != null) {
            collectiveAccess.close();
        }
    }

    /** Gives up the descriptor, unless that has been done. It needs no lock. */
    void release() {
        PosixFile open = descriptor;
        if (open == null) {
            return;
        }
        descriptor = null;
        try {
            open.close();
            throwUnreported();
        } finally {
            if (group.rank == 0 && mode.has(AccessMode.DELETE_ON_CLOSE)) {
                PosixFile.deleteIfPresent(name);
            }
        }
    }

    /** Rank 0 goes first, so that it alone creates the file. */
    private void openEverywhere(FileOperation operation, FileHints wanted, boolean nearRoot) {
        Table arguments = group.agree(operation, Kind.OPEN, () -> {
            mode.requireValid();
            return wanted.toRow(mode.bits());
        });
        arguments.requireSame(0, "the access mode");
        hints = wanted.asAgreed(arguments);
        shared.create(group.agreement(operation), nearRoot);
        pointer = group.fromRoot(operation, Kind.OPEN, () -> {
            descriptor = new PosixFile(name, mode, true, wanted.permissions());
            long start = mode.has(AccessMode.APPEND) ? posix().size() : 0;
            shared.getAndSet(start);
            return start;
        });
        Table opened = group.agree(operation, Kind.OPEN, () -> {
            if (group.rank != 0) {
                descriptor = new PosixFile(name, mode, false, 0);
            }
            return new long[] {posix().inode(), nearRoot ? 1 : 0, posix().isOnNfs() ? 0 : 1};
        });
        incoherent = opened.min(2) == 0 && group.nodes > 1 && mode.writes();
        boolean allNearRoot = opened.min(1) == 1;
        collectiveAccess = new CollectiveAccess(group, allNearRoot, opened.firstToDiffer(0) == 0);
        if (group.rank == 0 && !allNearRoot) {
            operation.runLocked(shared::listen);
        }
    }

    /** The position at which an access begins. Its file pointer, if it has one, moves past it. */
    private long claim(String call, Positioning positioning, long etypes, long bytes) {
        long position = switch (positioning) {
            case EXPLICIT -> view.move(0, etypes);
            case INDIVIDUAL -> pointer;
            case SHARED -> advanceShared(bytes, call);
        };
        view.requireWithinFile((double) position + bytes);
        if (positioning == Positioning.INDIVIDUAL) {
            pointer = position + bytes;
        }
        return position;
    }

    private Body notingFailure(Body write) {
        return operation -> {
            try {
                return write.run(operation);
            } catch (RondoException e) {
                unreported = e;
                throw e;
            }
        };
    }

    private long together(FileOperation operation, Share share) {
        return Objects.requireNonNull(collectiveAccess).run(operation, share, hints, atomic || incoherent);
    }

    /** Once all ranks are here, none still uses the shared pointer, and rank 0 moves it for all. */
    private long inOrder(FileOperation operation, boolean writing, View seen, FileBuffer data) {
        Kind kind = writing ? Kind.WRITE_ORDERED : Kind.READ_ORDERED;
        Table sizes = group.agree(operation, kind, () -> new long[] {data.bytes});
        long start = group.fromRoot(operation, kind, () -> shared.getAndAdd(sizes.sum(0, group.size)));
        return together(operation, new Share(posix(), seen, start + sizes.sum(0, group.rank), data, writing));
    }

    private void throwUnreported() {
        RondoException failure = unreported;
        if (failure != null) {
            unreported = null;
            throw failure.errorClass.error("a nonblocking write has failed: %s", failure.getMessage());
        }
    }

    private long advanceShared(long bytes, String call) {
        lastOrdered.forEach(ordered -> files.p2p.progress.await(ordered, call));
        requireOpen();
        return shared.advance(bytes, call);
    }

    private long sought(long current, long etypes, int whence) {
        return view.move(whence == SEEK_SET ? 0 : whence == SEEK_CUR ? current : view.endOf(posix().size()), etypes);
    }

    private FileOperation collective(String call, Consumer<FileOperation> work) {
        return collectiveWithResult(call, operation -> {
            work.accept(operation);
            return 0;
        });
    }

    private FileOperation collectiveWithResult(String call, Body body) {
        lastCollective = List.of(operation(call, body).after(lastCollective));
        return lastCollective.get(0);
    }

    private FileOperation operation(String call, Body body) {
        requireOpen();
        return new FileOperation(files, this, call, body);
    }

    private List<FileOperation> pending() {
        List<FileOperation> pending = new ArrayList<>(files.active);
        pending.removeIf(operation -> !operation.file.equals(this));
        return pending;
    }

    private PosixFile posix() {
        return Objects.requireNonNull(descriptor);
    }

    private static void requireValid(int whence) {
        if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) {
            throw ErrorClass.ARG.error("%d is none of MPI.SEEK_SET, MPI.SEEK_CUR and MPI.SEEK_END", whence);
        }
    }

    private static boolean isExternal32(String representation) {
        return switch (representation.toLowerCase(Locale.ROOT)) {
            case "native", "internal" -> false;
            case "external32" -> true;
            default ->
                throw ErrorClass.UNSUPPORTED_DATAREP.error(
                        "the data representation \"%s\" is none of native, internal and external32", representation);
        };
    }
}
