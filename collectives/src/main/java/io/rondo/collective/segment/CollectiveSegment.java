package io.rondo.collective.segment;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import io.rondo.transport.Doorbell;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Shared memory that the ranks of a communicator on one node all map. It is set up on first use: the lowest rank creates
 * it and sends its handle, the others vote on whether they could take it, and the lowest rank announces the result. After
 * a refusal it also names the call at which all try again.
 *
 * <p>The set-up has a tag of its own, so if the call that began it fails, a later call carries it on.
 */
public final class CollectiveSegment implements AutoCloseable {
    /** The tags from here on are for set-up messages. */
    public static final int FIRST_TAG = 1 << 30;

    private static final int LEADER = 0;
    private static final int FIRST_RETRY_CALLS = 64;
    private static final int LONGEST_RETRY_CALLS = 4096;

    private final PointToPoint p2p;
    private final Notices notices;
    private final SegmentQuota quota;
    private final Context context;
    private final int[] members;
    /** This rank's position among those of the segment. */
    public final int rank;

    private @Nullable FileHandle sharedAtStart;
    private @Nullable SharedSegment memory;
    private @Nullable SequenceFlags flags;

    private final List<SetUpMessage> messages = new ArrayList<>();
    private int stage;
    private long retryAtCall;
    private int retryCalls = FIRST_RETRY_CALLS;

    /** Describes a segment for some ranks of a context, in rising order. Nothing is sent or mapped yet. */
    public CollectiveSegment(PointToPoint p2p, Notices notices, SegmentQuota quota, Context context, int[] members) {
        this.p2p = p2p;
        this.notices = notices;
        this.quota = quota;
        this.context = context;
        this.members = members;
        this.rank = Arrays.binarySearch(members, context.rank);
    }

    /** Spares the set-up, since all ranks have the handle already. The rank that created the memory passes that too. */
    public void shareAtStart(FileHandle handle, @Nullable SharedSegment created) {
        quota.tryTake(this);
        sharedAtStart = handle;
        memory = created;
    }

    public int size() {
        return members.length;
    }

    public int worldRank(int peer) {
        return context.peer(members[peer]);
    }

    /** The most bytes that a rank can write in one phase. */
    public int slotBytes() {
        return quota.slotBytes;
    }

    /** Whether {@link #flags} can be used. Once true, that stays so. */
    public boolean isOpen() {
        if (flags == null && sharedAtStart != null) {
            connect(memory != null ? memory : map(sharedAtStart));
        }
        return flags != null;
    }

    /** Whether a call can use the segment. All ranks get the same answer, provided that each asks in the order of calls. */
    public Answer open(long call) {
        while (!isOpen()) {
            if (call < retryAtCall) {
                return Answer.NO;
            }
            for (SetUpMessage message : messages) {
                if (!message.transfer.isDone()) {
                    return Answer.NOT_YET;
                }
            }
            if (rank == LEADER) {
                lead(call);
            } else {
                follow();
            }
        }
        return Answer.YES;
    }

    public SequenceFlags flags() {
        return Objects.requireNonNull(flags);
    }

    /** The world ranks that this one waits for. */
    public int[] awaited() {
        IntStream late = flags != null
                ? IntStream.range(0, size()).filter(flags::isLate)
                : messages.stream().filter(each -> !each.transfer.isDone()).mapToInt(each -> each.peer);
        return late.distinct().map(this::worldRank).toArray();
    }

    /** Leaves a call that has failed, wherever it has got to. */
    public void abandon(long call) {
        if (flags != null) {
            flags.abandon(call);
        }
    }

    @Override
    public void close() {
        for (SetUpMessage message : messages) {
            message.transfer.cancel();
        }
        releaseMessages();
        quota.giveBack(this);
        if (flags != null) {
            flags.close();
        }
        if (memory != null) {
            memory.close();
        }
        flags = null;
        memory = null;
        sharedAtStart = null;
    }

    private void lead(long call) {
        List<ByteBuffer> votes = releaseMessages();
        if (stage++ == 0) {
            take(null);
            ByteBuffer handle = word(memory == null ? 0 : 1);
            if (memory != null) {
                memory.handle.write(handle);
            }
            for (int peer = 1; peer < size(); peer++) {
                transfer(peer, handle, true);
                transfer(peer, word(0), false);
            }
            return;
        }
        boolean agreed = memory != null;
        for (ByteBuffer vote : votes) {
            agreed &= vote.getLong(0) != 0;
        }
        long retryAt = agreed ? 0 : call + retryCalls;
        retryCalls = Math.min(2 * retryCalls, LONGEST_RETRY_CALLS);
        conclude(retryAt);
        for (int peer = 1; peer < size(); peer++) {
            transfer(peer, word(retryAt), true);
        }
        releaseMessages();
    }

    private void follow() {
        List<ByteBuffer> received = releaseMessages();
        if (stage == 2) {
            conclude(received.get(0).getLong(0));
            return;
        }
        if (stage++ == 1) {
            ByteBuffer handle = received.get(0).rewind();
            if (handle.getLong() != 0) {
                take(FileHandle.read(handle));
            }
            transfer(LEADER, word(memory == null ? 0 : 1), true);
        }
        transfer(LEADER, word(0), false);
    }

    /** Maps the memory if the quota and the system allow, and otherwise says why not. Without a handle it creates it. */
    private void take(@Nullable FileHandle handle) {
        String obstacle = "this rank's " + quota.limit + " shared segments for "
                + (slotBytes() == SegmentQuota.SMALL_SLOT_BYTES ? "short" : "long")
                + " messages are all taken; free the communicators that are no longer needed";
        try {
            if (quota.tryTake(this)) {
                memory = handle == null ? SegmentQuota.create(size(), slotBytes()) : map(handle);
                return;
            }
        } catch (RondoException refused) {
            obstacle = refused.getMessage();
        }
        notices.sayOnce(
                "segment " + slotBytes(),
                "a communicator's collectives use messages until shared memory is free, which is slower: " + obstacle);
    }

    private void conclude(long retryAt) {
        stage = 0;
        retryAtCall = retryAt;
        if (retryAt == 0) {
            connect(Objects.requireNonNull(memory));
        } else {
            close();
        }
    }

    private SharedSegment map(FileHandle handle) {
        return SharedSegment.open(handle, SequenceFlags.segmentBytes(size(), slotBytes()));
    }

    private void connect(SharedSegment mapped) {
        memory = mapped;
        Doorbell[] doorbells = new Doorbell[size()];
        for (int peer = 0; peer < size(); peer++) {
            doorbells[peer] = p2p.doorbells.of(worldRank(peer));
        }
        flags = new SequenceFlags(mapped.memory, rank, slotBytes(), doorbells);
    }

    private void transfer(int peer, ByteBuffer bytes, boolean outward) {
        Payload data = Payload.of(Memory.of(bytes));
        int tag = FIRST_TAG + slotBytes();
        Operation transfer = outward
                ? p2p.send(context, members[peer], tag, data, SendMode.STANDARD)
                : p2p.receive(context, members[peer], tag, data);
        messages.add(new SetUpMessage(peer, transfer, outward ? null : bytes));
    }

    /** Returns the contents of those that were received. */
    private List<ByteBuffer> releaseMessages() {
        List<ByteBuffer> received = new ArrayList<>();
        for (SetUpMessage message : messages) {
            message.transfer.release();
            if (message.received != null) {
                received.add(message.received);
            }
        }
        messages.clear();
        return received;
    }

    /** Every set-up message is a word, and room for a handle. */
    private static ByteBuffer word(long value) {
        return ByteBuffer.allocate(Long.BYTES + FileHandle.BYTES).putLong(value);
    }

    private record SetUpMessage(
            int peer, Operation transfer, @Nullable ByteBuffer received) {}

    /** The answer to a question that other ranks have a say in. */
    public enum Answer {
        YES,
        NO,
        /** Ask again after more progress. */
        NOT_YET
    }
}
