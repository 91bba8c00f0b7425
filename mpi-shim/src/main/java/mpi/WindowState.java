package mpi;

import io.rondo.comm.Communicator;
import io.rondo.comm.Duplication;
import io.rondo.comm.ProcessGroup;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.rma.Exposure;
import io.rondo.rma.Exposure.Flavor;
import io.rondo.rma.Window;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What package {@code mpi} keeps for a {@link Win}: communicators of its own, its error handler, and the leases on the
 * buffers that it exposes or that its accesses use. Every call on the general path runs through here.
 */
final class WindowState implements Errhandler.Owner {
    private static final String UNNAMED = "a window";

    final Communicator communicator;
    final Window window;
    final int unit;
    final Attributes attributes = new Attributes(Win.class);

    volatile Errhandler errhandler = MPI.ERRORS_ARE_FATAL;
    volatile String name = "";
    volatile Map<String, String> hints;
    volatile boolean freed;

    private final Communicator forClosing;

    /** On the exposed buffers, by displacement. */
    private final Map<Long, Lease> exposed = new HashMap<>();

    /** Attached buffers of no bytes, which have no place by which to find them. */
    private final Set<@Nullable Object> attachedEmpty = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Of accesses that were not done at once, oldest first. */
    private final ArrayDeque<AccessLease> accesses = new ArrayDeque<>();

    private WindowState(
            Communicator communicator, Communicator forClosing, Window window, int unit, Map<String, String> hints) {
        this.communicator = communicator;
        this.forClosing = forClosing;
        this.window = window;
        this.unit = unit;
        this.hints = hints;
    }

    /** Makes a window. The size and the unit count elements of the buffer, or bytes if there is none. */
    static WindowState create(
            String call, Flavor flavor, @Nullable Object base, long size, int dispUnit, Info info, Comm comm) {
        return comm.call(call, session -> {
            Map<String, String> hints = Comm.merged(Map.of(), info);
            int element = elementBytes(base);
            if (comm.communicator().isInter()) {
                throw ErrorClass.COMM.error("a window needs an intracommunicator");
            } else if (dispUnit <= 0 || dispUnit > Integer.MAX_VALUE / element) {
                throw ErrorClass.DISP.error("the displacement unit cannot be %d", dispUnit);
            }
            long bytes = bytesOf(size, element);
            Exposure own = Exposure.of(flavor, bytes, dispUnit * element);
            if (flavor == Flavor.CREATE) {
                ValueOrder order = Buffers.orderOf(base, MPI.INT);
                boolean computable = order != ValueOrder.SWAPPED
                        && !(base instanceof ByteBuffer plain && plain.order() != ByteOrder.nativeOrder());
                own = new Exposure(flavor, session.buffers.exposed(base, bytes), bytes, own.unit(), order, computable);
            }
            Lease lease = session.buffers.takeLease();
            List<Communicator> made = new ArrayList<>();
            try {
                while (made.size() < 2) {
                    session.finish(Duplication.start(comm.communicator(), made::add), call);
                }
                made.forEach(twin -> session.p2p.contexts.setName(twin.context.id(), UNNAMED));
                Communicator first = made.get(0);
                Window window = session.rank
                        .windows()
                        .create(first.context, first.collectives, made.get(1).collectives, own, call);
                WindowState state = new WindowState(first, made.get(1), window, own.unit(), hints);
                state.keep(0, lease);
                return state;
            } catch (RondoException e) {
                Lease.end(lease, Operation.DONE);
                made.forEach(Communicator::free);
                throw e;
            }
        });
    }

    /** Whether the immediate path may be tried, parts of which make no native call that would know. */
    boolean isLive() {
        return !freed && Library.session != null;
    }

    void requireOpen() {
        if (freed) {
            throw ErrorClass.WIN.error("it has been freed");
        }
    }

    void requireLocks() {
        if (Boolean.parseBoolean(hints.get("no_locks"))) {
            throw ErrorClass.RMA_SYNC.error("the hint no_locks promises that the window is never locked");
        }
    }

    /** Runs a call under the rank's lock, and gives its failure to the error handler. */
    <T extends @Nullable Object> T call(String call, Function<Session, T> body) {
        Session session = Library.enter();
        try {
            requireOpen();
            return body.apply(session);
        } catch (RondoException e) {
            throw raise(call, e);
        } finally {
            session.exit();
        }
    }

    void run(String call, Consumer<Session> body) {
        call(call, session -> {
            body.accept(session);
            return this;
        });
    }

    void synchronize(String call, Runnable body) {
        synchronize(call, 0, 0, body);
    }

    /** Runs a call that may complete accesses, and gives the program their buffers back. */
    void synchronize(String call, int assertion, int allowed, Runnable body) {
        Session session = Library.enter();
        try {
            requireOpen();
            if ((assertion & ~allowed) != 0) {
                throw ErrorClass.ASSERT.error("the assertion %d has bits that this call does not take", assertion);
            }
            try {
                window.poll();
                body.run();
            } finally {
                endLeases(true);
            }
        } catch (RondoException e) {
            throw raise(call, e);
        } finally {
            session.exit();
        }
    }

    @Override
    public MPIException raise(String call, RondoException failure) {
        Errhandler handler = failure.errorClass == ErrorClass.WIN ? MPI.COMM_WORLD.errhandler : errhandler;
        return handler.handle(call + " on " + label(), failure);
    }

    String title() {
        return name.isEmpty() ? UNNAMED : name;
    }

    String label() {
        return title() + " (" + communicator + ")";
    }

    /** Whether a rank is one of the window's, as opposed to {@code PROC_NULL}. */
    boolean isTarget(int rank) {
        if ((rank < 0 || rank >= communicator.size) && rank != MPI.PROC_NULL) {
            throw ErrorClass.RANK.error("there is no rank %d among %d", rank, communicator.size);
        }
        return rank != MPI.PROC_NULL;
    }

    int[] ranksOf(@Nullable Group group) {
        ProcessGroup members = Group.membersOf(group);
        int[] ranks = new int[members.size()];
        for (int member = 0; member < ranks.length; member++) {
            ranks[member] = communicator.local().rankOf(members.worldRank(member));
            if (ranks[member] < 0) {
                throw ErrorClass.GROUP.error("rank %d of the group is not a member of the window", member);
            }
        }
        return ranks;
    }

    /** Keeps the buffers of an access until it is done. Whoever waits for it by itself may end the result earlier. */
    @Nullable
    Lease hold(Operation access, @Nullable Lease lease) {
        if (lease == null) {
            return null;
        }
        AccessLease held = new AccessLease(access, lease);
        if (access.isDone()) {
            accesses.addFirst(held); // It must end now, since a flush on the immediate path ends no leases.
        } else {
            accesses.addLast(held);
        }
        endLeases(false);
        return held;
    }

    void attach(Session session, @Nullable Object base, long size) {
        window.requireDynamic();
        long bytes = bytesOf(size, elementBytes(base));
        if (bytes == 0) {
            attachedEmpty.add(base);
        } else {
            long displacement = window.attach(session.buffers.exposed(base, bytes));
            keep(displacement, session.buffers.takeLease());
        }
    }

    void detach(Session session, @Nullable Object base) {
        window.requireDynamic();
        if (attachedEmpty.remove(base)) {
            return;
        }
        long displacement = displacementOf(session, base);
        if (!window.detach(displacement)) {
            throw ErrorClass.BASE.error("the buffer lies in one that is attached, but does not begin with it");
        }
        Lease.end(exposed.remove(displacement), Operation.DONE);
    }

    long displacementOf(Session session, @Nullable Object buffer) {
        window.requireDynamic();
        long displacement = window.displacementOf(session.buffers.exposed(buffer, 1));
        if (displacement < 0) {
            throw ErrorClass.BASE.error("the buffer is not attached to the window");
        }
        return displacement;
    }

    /** Part of the memory that was allocated for a rank. */
    ByteBuffer view(int rank, long offset, long bytes) {
        if (bytes > Integer.MAX_VALUE) {
            throw ErrorClass.SIZE.error("%d bytes are more than a ByteBuffer holds; ask for a part", bytes);
        }
        return window.view(rank, offset, (int) bytes);
    }

    /** This rank, if its memory was allocated. */
    int allocatedRank() {
        if (window.flavor != Flavor.ALLOCATE && window.flavor != Flavor.SHARED) {
            throw ErrorClass.RMA_FLAVOR.error("the window's memory is the program's own");
        }
        return communicator.rank;
    }

    /** The rank that {@code sharedQuery} answers for. */
    int sharedRank(int rank) {
        if (window.flavor != Flavor.SHARED) {
            throw ErrorClass.RMA_FLAVOR.error("the window is not from Win.allocateShared");
        }
        for (int first = 0; !isTarget(rank) && first < communicator.size; first++) {
            if (window.bytesAt(first) > 0) {
                return first;
            }
        }
        return Math.max(rank, 0);
    }

    @Nullable
    Object attribute(int key) {
        Memory memory = window.memory;
        return switch (key) {
            case MPI.WIN_BASE -> memory.size() == 0 || memory.kind() == MemoryKind.HEAP ? 0L : memory.address();
            case MPI.WIN_SIZE -> {
                if (memory.size() > Integer.MAX_VALUE) {
                    yield memory.size();
                }
                yield (int) memory.size();
            }
            case MPI.WIN_DISP_UNIT -> unit;
            default -> attributes.get(key);
        };
    }

    void free(String call) {
        window.epochs.end();
        freed = true;
        window.free(call, () -> {
            exposed.values().forEach(lease -> Lease.end(lease, Operation.DONE));
            exposed.clear();
            attachedEmpty.clear();
            communicator.free();
            forClosing.free();
        });
        window.throwFailure();
    }

    /** Of an array, a {@code java.nio} buffer or a {@link DeviceBuffer}; 1 for all else. */
    private static int elementBytes(@Nullable Object buffer) {
        if (buffer instanceof Buffer nio) {
            return NioBuffers.elementOf(nio).unit;
        }
        Class<?> type =
                buffer instanceof DeviceBuffer<?> device ? device.type : buffer == null ? null : buffer.getClass();
        return type != null && type.isArray() && type.componentType().isPrimitive()
                ? (int) Memory.of(Array.newInstance(type.componentType(), 1)).size()
                : 1;
    }

    private static long bytesOf(long size, int element) {
        if (size < 0 || size > Long.MAX_VALUE / element) {
            throw ErrorClass.SIZE.error("the size cannot be %d", size);
        }
        return size * element;
    }

    private void keep(long displacement, @Nullable Lease lease) {
        if (lease != null) {
            exposed.put(displacement, lease);
        }
    }

    /** Ends the leases of the accesses that are done: of {@code all}, or else of the oldest. */
    private void endLeases(boolean all) {
        RondoException failure = null;
        for (int left = accesses.size();
                left > 0 && (all || accesses.getFirst().access.isDone());
                left--) {
            AccessLease oldest = accesses.removeFirst();
            if (oldest.access.isDone()) {
                RondoException undelivered = Lease.end(oldest, Operation.DONE);
                failure = failure != null ? failure : undelivered;
            } else {
                accesses.addLast(oldest);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Ended by a flush or by the access's request, whichever comes first. */
    private static final class AccessLease extends Lease {
        private final Operation access;
        private @Nullable Lease buffers;

        AccessLease(Operation access, Lease buffers) {
            this.access = access;
            this.buffers = buffers;
        }

        @Override
        void release(long arrived) {
            RondoException undelivered = Lease.end(buffers, Operation.DONE);
            buffers = null;
            if (undelivered != null) {
                throw undelivered;
            }
        }
    }
}
