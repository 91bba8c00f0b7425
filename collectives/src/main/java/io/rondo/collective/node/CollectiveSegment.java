package io.rondo.collective.node;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.protocol.Context;
import io.rondo.transport.Doorbell;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A segment that the ranks of a communicator on one node all map. It is set up on first use: the lowest rank creates it
 * and offers it to the others, who reply whether they could take it, and are then told whether all could.
 */
public final class CollectiveSegment {
    private static final int LEADER = 0;

    private final BoardSupply supply;
    private final BoardSupply.Ration ration;
    private final Context context;
    private final int[] members;
    private final int rank;
    private final Errands errands;

    /** A byte that says whether there is a segment, and its handle. */
    private final byte[] offer = new byte[1 + FileHandle.BYTES];

    private final List<byte[]> votes = new ArrayList<>();
    private Answer state = Answer.NOT_YET;
    private int phase;
    private @Nullable SharedSegment segment;
    private @Nullable Rounds rounds;

    CollectiveSegment(BoardSupply supply, BoardSupply.Ration ration, Context context, int[] members) {
        this.supply = supply;
        this.ration = ration;
        this.context = context;
        this.members = members;
        this.rank = Arrays.binarySearch(members, context.rank());
        this.errands = new Errands(supply.p2p, context);
    }

    /** This rank's position among those of the board. */
    public int rank() {
        return rank;
    }

    public int size() {
        return members.length;
    }

    /** The most bytes that one post can hold. */
    public int slotBytes() {
        return ration.slotBytes;
    }

    /** Private memory as large as two slots, which any step may use until it returns. */
    public Memory workbench() {
        return supply.workbench;
    }

    /** What {@link #open} has found so far. */
    public Answer state() {
        return state;
    }

    /** Whether the board can be used; the same for all its ranks. Setting it up takes messages with this tag. */
    public Answer open(int tag) {
        while (state == Answer.NOT_YET && errands.areDone()) {
            if (rank == LEADER) {
                lead(tag);
            } else {
                follow(tag);
            }
        }
        return state;
    }

    /** The posts on an open board. */
    public Rounds rounds() {
        return Objects.requireNonNull(rounds);
    }

    /** The ranks that this one waits for, in words. */
    public String awaited() {
        return rounds == null
                ? errands.awaited()
                : Errands.toArrive(rounds.late().map(this::worldRank));
    }

    void close() {
        ration.giveBack(this);
        rounds = null;
        if (segment != null) {
            segment.close();
            segment = null;
        }
    }

    private void lead(int tag) {
        switch (phase++) {
            case 0 -> {
                map(() -> SharedSegment.create(bytes()));
                if (segment != null) {
                    segment.handle().write(ByteBuffer.wrap(offer).put(vote(true)));
                }
                for (int peer = 1; peer < size(); peer++) {
                    errands.send(members[peer], tag, offer);
                    expectVote(peer, tag);
                }
            }
            case 1 -> {
                for (int peer = 1; peer < size(); peer++) {
                    errands.send(members[peer], tag, vote(isAgreed()));
                }
            }
            default -> conclude();
        }
    }

    private void follow(int tag) {
        switch (phase++) {
            case 0 -> errands.receive(members[LEADER], tag, offer);
            case 1 -> {
                ByteBuffer offered = ByteBuffer.wrap(offer);
                if (offered.get() != 0) {
                    map(() -> SharedSegment.open(FileHandle.read(offered), bytes()));
                }
                errands.send(members[LEADER], tag, vote(segment != null));
                expectVote(LEADER, tag);
            }
            default -> conclude();
        }
    }

    private void map(Supplier<SharedSegment> mapping) {
        try {
            segment = ration.tryTake(this) ? mapping.get() : null;
        } catch (RondoException refused) {
            supply.notices.sayOnce(
                    "board", "collectives use messages instead of shared memory: " + refused.getMessage());
        }
    }

    private void expectVote(int peer, int tag) {
        byte[] vote = vote(false);
        votes.add(vote);
        errands.receive(members[peer], tag, vote);
    }

    private boolean isAgreed() {
        return votes.stream().allMatch(vote -> vote[0] != 0);
    }

    private void conclude() {
        if (segment == null || !isAgreed()) {
            close();
            state = Answer.NO;
            return;
        }
        Doorbell[] doorbells = new Doorbell[size()];
        Arrays.setAll(doorbells, peer -> supply.p2p.doorbells().of(worldRank(peer)));
        rounds = new Rounds(segment.memory(), rank, slotBytes(), doorbells);
        state = Answer.YES;
    }

    private int worldRank(int peer) {
        return context.peer(members[peer]);
    }

    private long bytes() {
        return Rounds.bytesFor(size(), slotBytes());
    }

    private static byte[] vote(boolean yes) {
        return new byte[] {(byte) (yes ? 1 : 0)};
    }
}
