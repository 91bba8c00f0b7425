package io.rondo.collective.nccl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.CollectiveSegment.Answer;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.Nccl;
import io.rondo.cuda.PointerCache;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.ConditionWait;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.SendMode;
import io.rondo.transport.ProcessTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * NCCL's side of one communicator. On first use the ranks find out, once and for all, whether they can have one: each
 * tries NCCL out and reports to rank 0, which answers with NCCL's unique id or with the obstacle. The first launch then
 * creates it.
 *
 * <p>The set-up has a tag of its own, so if the call that began it fails, a later call carries it on.
 */
public final class NcclCommunicator {
    private static final int LEADER = 0;
    private static final int TAG = CollectiveSegment.FIRST_TAG;
    private static final int MOST_MESSAGE_BYTES = 1024;

    // A message is one of these characters, and then a text: the obstacle, or else a report or the unique id.
    private static final String YES = "+";
    private static final String NO = "-";

    private final NcclRuntime runtime;
    private final Context context;

    /** The receives that are under way. Only the leader has several. */
    private final List<Receipt> receipts = new ArrayList<>();

    private @Nullable GpuContext gpu;
    private @Nullable CompletableFuture<String> trial;
    private @Nullable CompletableFuture<byte[]> newId;
    private @Nullable Future<?> watch;
    private @Nullable String obstacle;
    private byte @Nullable [] uniqueId;

    /** These belong to NCCL's thread until a launch is done. */
    private volatile long handle;

    private long stream;

    public NcclCommunicator(NcclRuntime runtime, Context context) {
        this.runtime = runtime;
        this.context = context;
        // Another job may end alone, which must not end this one.
        if (IntStream.range(0, context.size()).anyMatch(peer -> context.peer(peer) >= runtime.p2p.processes.size())) {
            obstacle = "the communicator has processes of several jobs";
        }
    }

    /** Whether the ranks can use NCCL. All must ask, and get the same answer. The first GPU that is named counts. */
    public Answer setUp(GpuContext on) {
        if (trial == null && obstacle == null) {
            gpu = on;
            trial = runtime.admit(this, on);
        }
        if (obstacle == null && uniqueId == null && trial != null && trial.isDone()) {
            String failure = NcclRuntime.resultOf(trial);
            if (context.rank == LEADER) {
                lead(failure);
            } else {
                follow(failure);
            }
        }
        return obstacle != null ? Answer.NO : uniqueId != null ? Answer.YES : Answer.NOT_YET;
    }

    /** For a tool: waits for the answer of {@link #setUp}, and returns the {@link #obstacle}. */
    public @Nullable String awaitSetUp(GpuContext on) {
        ConditionWait.await(
                runtime.p2p.progress, () -> setUp(on) != Answer.NOT_YET, () -> "all ranks to do so", "trying NCCL out");
        return obstacle;
    }

    /** Whether the answer is yes. */
    public boolean isUsable() {
        return uniqueId != null;
    }

    /** Why the answer is no; null if it is not, or not yet. */
    public @Nullable String obstacle() {
        return obstacle;
    }

    /** Whether it can work on a GPU's memory. */
    public boolean isOn(GpuContext other) {
        return other.equals(gpu);
    }

    /** Gives up what it holds, and waits for nothing. */
    public void close() {
        close(false);
    }

    void close(boolean abort) {
        runtime.forget(this);
        for (Receipt receipt : receipts) {
            receipt.receive.cancel();
            receipt.receive.release();
        }
        receipts.clear();
        if (watch != null) {
            watch.cancel(false);
        }
        long created = takeHandle();
        if (created != 0 && gpu().isAlive()) {
            runtime.destroy(gpu(), () -> {
                runtime.library().destroyComm(created, abort);
                gpu().driver.destroyStream(gpu().context, stream);
            });
        }
    }

    byte[] uniqueId() {
        return Objects.requireNonNull(uniqueId);
    }

    /** Has NCCL's thread put some calls on a stream of the program's, or with {@code NO_STREAM} on our own. */
    CompletableFuture<?> launch(List<Nccl.Primitive> calls, long programsStream) {
        boolean enqueued = programsStream != PointerCache.NO_STREAM;
        if (enqueued && watch == null) {
            watch = runtime.watch(this::checkUnlessClosed);
        }
        return runtime.run(gpu(), () -> {
            if (handle == 0) {
                stream = gpu().driver.createStream(gpu().context);
                handle = runtime.library().createComm(uniqueId(), context.rank, context.size());
            }
            runtime.library().launch(handle, enqueued ? programsStream : stream, calls);
            return true;
        });
    }

    /** Whether what was launched has ended. NCCL's kernels also end if they fail, so that is asked afterwards. */
    boolean isIdle() {
        try {
            boolean idle = gpu().driver.isIdle(gpu().context, stream);
            runtime.library().checkComm(handle);
            return idle;
        } catch (RondoException e) {
            throw NcclRuntime.withAdvice(e);
        }
    }

    private synchronized void checkUnlessClosed() {
        if (handle != 0) {
            runtime.library().checkComm(handle);
        }
    }

    private synchronized long takeHandle() {
        long taken = handle;
        handle = 0;
        return taken;
    }

    private void follow(String failure) {
        if (receipts.isEmpty()) {
            receive(LEADER);
            send(LEADER, report(failure));
        }
        if (receipts.get(0).receive.isDone()) {
            conclude(takeReceived().get(0));
        }
    }

    private void lead(String failure) {
        if (newId == null) {
            for (int peer = receipts.size() + 1; peer < context.size(); peer++) {
                receive(peer);
            }
            if (receipts.stream().allMatch(receipt -> receipt.receive.isDone())) {
                List<String> reports = takeReceived();
                reports.add(LEADER, report(failure));
                String found = findObstacle(reports);
                if (found == null) {
                    newId = runtime.run(gpu(), runtime.library()::uniqueId);
                } else {
                    announce(NO + found);
                }
            }
        } else if (newId.isDone()) {
            announce(YES + new String(NcclRuntime.resultOf(newId), ISO_8859_1));
        }
    }

    /**
     * NCCL's version and two names for the GPU, a line each. Containers give one GPU different host names, and NCCL takes
     * the parts of a partitioned GPU for one. But ranks that the user has put on different hosts in NCCL's eyes may share.
     */
    private String report(String failure) {
        ProcessTable processes = runtime.p2p.processes;
        if (!failure.isEmpty()) {
            return NO + "on rank " + processes.rank + " " + failure;
        }
        int hostId = Objects.hashCode(System.getenv("NCCL_HOSTID"));
        return YES + runtime.library().version()
                + "\n" + hostId + " " + gpu().device.uuid()
                + "\n" + hostId + " " + processes.hostName(processes.rank) + " "
                + gpu().device.busId();
    }

    private @Nullable String findObstacle(List<String> reports) {
        Map<String, Integer> owners = new HashMap<>();
        String version = reports.get(LEADER).lines().findFirst().orElseThrow();
        for (int peer = 0; peer < reports.size(); peer++) {
            List<String> lines = reports.get(peer).lines().toList();
            int rank = context.peer(peer);
            if (lines.get(0).startsWith(NO)) {
                return reports.get(peer).substring(1);
            } else if (!lines.get(0).equals(version)) {
                String differ = "rank " + context.peer(LEADER) + " has NCCL " + version.substring(1) + " and rank "
                        + rank + " has " + lines.get(0).substring(1);
                runtime.notices.sayOnce("nccl versions", "collectives do without NCCL, since " + differ);
                return differ;
            }
            for (String name : lines.subList(1, lines.size())) {
                Integer owner = owners.put(name, rank);
                if (owner != null) {
                    return "ranks " + owner + " and " + rank + " share a GPU";
                }
            }
        }
        return null;
    }

    private void announce(String answer) {
        for (int peer = 1; peer < context.size(); peer++) {
            send(peer, answer);
        }
        conclude(answer);
    }

    private void conclude(String answer) {
        if (answer.startsWith(YES)) {
            uniqueId = answer.substring(1).getBytes(ISO_8859_1);
        } else {
            obstacle = answer.substring(1);
            runtime.forget(this);
        }
    }

    private void send(int peer, String message) {
        Memory bytes = Memory.of(message.getBytes(ISO_8859_1));
        Payload data = Payload.of(bytes.slice(0, Math.min(bytes.size(), MOST_MESSAGE_BYTES)));
        runtime.p2p.send(context, peer, TAG, data, SendMode.STANDARD).release();
    }

    private void receive(int peer) {
        byte[] bytes = new byte[MOST_MESSAGE_BYTES];
        receipts.add(new Receipt(runtime.p2p.receive(context, peer, TAG, Payload.of(Memory.of(bytes))), bytes));
    }

    private List<String> takeReceived() {
        List<String> messages = new ArrayList<>();
        for (Receipt receipt : receipts) {
            messages.add(new String(receipt.bytes, 0, (int) receipt.receive.bytes(), ISO_8859_1));
            receipt.receive.release();
        }
        receipts.clear();
        return messages;
    }

    private GpuContext gpu() {
        return Objects.requireNonNull(gpu);
    }

    @SuppressWarnings("ArrayRecordComponent") // Nobody compares two.
    private record Receipt(Operation receive, byte[] bytes) {}
}
