package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One collective call with random arguments, checked against what a serial program computes. All ranks draw the same
 * call from the same seed; each draws its own layouts and kinds of memory.
 */
final class Trial {
    private final Participant self;
    private final Group group;
    private final CollectiveKind kind;
    private final long seed;
    private final int count;
    private final Random local;
    private final boolean inPlace;
    private final boolean commutative;
    private final boolean predefined;
    private final Layout reducedLayout;
    private final int rootRank;
    private final boolean rootIsOurs;
    private final List<Ints> buffers = new ArrayList<>();
    private final Operation operation;

    /** Starts the call. */
    Trial(Participant self, Group group, CollectiveKind kind, int count, long seed) {
        Random shared = new Random(seed * 0x9e3779b97f4a7c15L);
        this.self = self;
        this.group = group;
        this.kind = kind;
        this.count = count;
        this.seed = seed;
        this.local = new Random(shared.nextLong() + self.rank() * 0x51ed2701L);
        this.inPlace = shared.nextInt(3) == 0 && !group.isInter();
        this.commutative = shared.nextInt(3) > 0;
        this.predefined = shared.nextInt(4) > 0 && commutative;
        this.reducedLayout = !predefined && local.nextBoolean() ? Ints.SPACED : Ints.DENSE;
        int rootInWorld = group.allRanks()[shared.nextInt(group.allRanks().length)];
        this.rootIsOurs = indexIn(group.own(), rootInWorld) >= 0;
        this.rootRank = indexIn(rootIsOurs ? group.own() : group.peers(), rootInWorld);
        this.operation = start();
    }

    /** Waits for the call, and checks every buffer. Returns its schedule. */
    Operation finish() {
        self.await(operation);
        String call = kind + " of " + count + " on rank " + self.rank() + " of " + self.size() + ", seed " + seed;
        buffers.forEach(buffer -> buffer.verify(self, call));
        return operation;
    }

    private Operation start() {
        return switch (kind) {
            case BARRIER -> group.comm().barrier();
            case BCAST -> bcast();
            case GATHER, GATHERV, ALLGATHER, ALLGATHERV -> gather();
            case SCATTER, SCATTERV -> scatter();
            case ALLTOALL, ALLTOALLV -> alltoall();
            case REDUCE_SCATTER -> reduceScatter();
            default -> reduce();
        };
    }

    private Operation bcast() {
        IntUnaryOperator values = index -> value(0, 0, index);
        Ints data = buffer(count).with(0, isRoot() ? count : 0, values).store(self);
        data.with(0, facesRoot() ? count : 0, values);
        return group.comm().bcast(data.payload(count), root());
    }

    private Operation gather() {
        boolean gathers = !kind.hasRoot() || isRoot();
        Blocks all = new Blocks(peer -> countBetween(peer, 0));
        int own = countBetween(self.rank(), 0);
        IntUnaryOperator ownValues = index -> value(self.rank(), 0, index);
        Payload send = null;
        if (inPlace && gathers) {
            all.ints.with(all.displacements[group.rank()], own, ownValues);
        } else {
            send = buffer(own).with(0, own, ownValues).store(self).payload(own);
        }
        all.ints.store(self);
        Payload receive =
                gathers ? all.with((peer, index) -> value(peer, 0, index)).payload(count) : null;
        return switch (kind) {
            case GATHER -> group.comm().gather(send, receive, root());
            case GATHERV -> group.comm().gatherv(send, receive, all.counts, all.displacements, root());
            case ALLGATHER -> group.comm().allGather(send, all.ints.payload(count));
            default -> group.comm().allGatherv(send, all.ints.payload(0), all.counts, all.displacements);
        };
    }

    private Operation scatter() {
        Blocks all = new Blocks(peer -> countBetween(0, peer));
        all.with((peer, index) -> value(0, peer, index)).store(self);
        Payload send = isRoot() ? all.ints.payload(count) : null;
        int own = countBetween(0, self.rank());
        Payload receive = !facesRoot() || (inPlace && isRoot())
                ? null
                : buffer(own)
                        .store(self)
                        .with(0, own, index -> value(0, self.rank(), index))
                        .payload(own);
        return kind == CollectiveKind.SCATTER
                ? group.comm().scatter(send, receive, root())
                : group.comm().scatterv(send, all.counts, all.displacements, receive, root());
    }

    private Operation alltoall() {
        int rank = self.rank();
        // In place, what two ranks send each other must be equally long.
        Blocks in = new Blocks(peer -> inPlace ? countBetween(peer + rank, 0) : countBetween(peer, rank));
        Blocks out = inPlace ? in : new Blocks(peer -> countBetween(rank, peer));
        out.with((peer, index) -> value(rank, peer, index)).store(self);
        in.ints.store(self);
        Payload receive = in.with((peer, index) -> value(peer, rank, index)).payload(count);
        Payload send = inPlace ? null : out.ints.payload(count);
        if (kind == CollectiveKind.ALLTOALL) {
            return group.comm().allToAll(send, receive);
        }
        return local.nextBoolean()
                ? group.comm().allToAllv(send, out.counts, out.displacements, receive, in.counts, in.displacements)
                : group.comm()
                        .allToAllw(
                                send,
                                out.counts,
                                out.byteDisplacements(),
                                out.layouts(),
                                receive,
                                in.counts,
                                in.byteDisplacements(),
                                in.layouts());
    }

    private Operation reduce() {
        int ranks = switch (kind) {
            case SCAN -> group.rank() + 1;
            case EXSCAN -> group.rank();
            case REDUCE -> isRoot() ? group.peers().length : 0;
            default -> group.peers().length;
        };
        Ints input = operands(count);
        Ints output = inPlace ? input : buffer(count).store(self);
        output.with(0, ranks == 0 ? 0 : count, index -> reduced(ranks, index));
        Payload send = inPlace && local.nextBoolean() ? null : input.payload(count);
        Payload receive = output.payload(count);
        return switch (kind) {
            case SCAN -> group.comm().scan(send, receive, reduction());
            case EXSCAN -> group.comm().exScan(send, receive, reduction());
            case REDUCE -> group.comm().reduce(send, receive, reduction(), root());
            default -> group.comm().allReduce(send, receive, reduction());
        };
    }

    private Operation reduceScatter() {
        boolean even = seed % 2 == 0;
        // The vectors of two groups must be equally long.
        int usual = group.isInter() ? count * group.peers().length : count;
        int[] counts = Arrays.stream(group.own())
                .map(rank -> even || group.isInter() ? usual : countBetween(rank, 0))
                .toArray();
        int first = Arrays.stream(counts, 0, group.rank()).sum();
        int own = counts[group.rank()];
        Ints input = operands(Arrays.stream(counts).sum());
        Ints output = inPlace ? input : buffer(own).store(self);
        output.with(0, own, index -> reduced(group.peers().length, first + index));
        Payload send = inPlace ? null : input.payload(own);
        return even
                ? group.comm().reduceScatterBlock(send, output.payload(own), reduction())
                : group.comm().reduceScatter(send, output.payload(own), counts, reduction());
    }

    private Ints operands(int length) {
        return buffer(length)
                .with(0, length, index -> value(self.rank(), 0, index))
                .store(self);
    }

    private int reduced(int ranks, int index) {
        return Arrays.stream(group.peers(), 0, ranks)
                .map(rank -> value(rank, 0, index))
                .reduce(function())
                .orElseThrow();
    }

    private IntBinaryOperator function() {
        return commutative ? Integer::sum : IntReduction::compose;
    }

    private Reduction reduction() {
        return predefined ? Participant.INT_SUM : new IntReduction(function(), commutative, reducedLayout);
    }

    /** Its upper half is odd, so that no composition of values loses an operand. */
    private int value(int from, int to, int index) {
        return (int) ((seed + from * 1_000_003L + to * 7919L + index * 31L + 1) * 0x9e3779b97f4a7c15L >>> 32) | 1 << 16;
    }

    /** In the v forms a quarter of the blocks are empty, and the rest differ. */
    private int countBetween(int from, int to) {
        boolean varies = kind.name().endsWith("V") || kind == CollectiveKind.REDUCE_SCATTER;
        return varies ? Math.floorMod(value(from, to, -1) >> 20, 4) * (count + 1) / 2 : count;
    }

    private boolean isRoot() {
        return rootIsOurs && rootRank == group.rank();
    }

    /** Whether this rank has data to exchange with the root. */
    private boolean facesRoot() {
        return !group.isInter() || !rootIsOurs;
    }

    private int root() {
        if (facesRoot()) {
            return rootRank;
        }
        return isRoot() ? CollectiveArguments.ROOT : CollectiveArguments.PROC_NULL;
    }

    private Ints buffer(int length) {
        Layout own = local.nextInt(3) == 0 ? Ints.SPACED : Ints.DENSE;
        Ints buffer = new Ints(
                length,
                kind.reduces() ? reducedLayout : own,
                group.allocators().get(local.nextInt(group.allocators().size())));
        buffers.add(buffer);
        return buffer;
    }

    private static int indexIn(int[] ranks, int rank) {
        return Arrays.stream(ranks).boxed().toList().indexOf(rank);
    }

    /**
     * A communicator as one rank sees it. Ranks in the arrays are those of the world.
     *
     * @param peerRanks the remote group, or on an intracommunicator the own one
     * @param allocators the kinds of memory that this rank draws from
     */
    record Group(
            TestComm comm,
            int rank,
            List<Integer> ownRanks,
            List<Integer> peerRanks,
            List<IntFunction<Memory>> allocators) {
        static final List<IntFunction<Memory>> HOST = List.of(Ints::array, Ints::direct);

        static Group world(Participant self, List<IntFunction<Memory>> allocators) {
            List<Integer> all = IntStream.range(0, self.size()).boxed().toList();
            return new Group(self.world(), self.rank(), all, all, allocators);
        }

        int[] own() {
            return ownRanks.stream().mapToInt(peer -> peer).toArray();
        }

        int[] peers() {
            return peerRanks.stream().mapToInt(peer -> peer).toArray();
        }

        boolean isInter() {
            return !ownRanks.equals(peerRanks);
        }

        int[] allRanks() {
            return IntStream.concat(Arrays.stream(own()), Arrays.stream(peers()))
                    .distinct()
                    .sorted()
                    .toArray();
        }
    }

    /** A buffer with a block for each peer. In the v forms they lie in reverse order, with gaps. */
    private final class Blocks {
        final int[] counts;
        final int[] displacements;
        final Ints ints;

        Blocks(IntUnaryOperator countFor) {
            counts = Arrays.stream(group.peers()).map(countFor).toArray();
            displacements = new int[counts.length];
            boolean varies = kind.name().endsWith("V");
            int used = 0;
            for (int step = 0; step < counts.length; step++) {
                int peer = varies ? counts.length - 1 - step : step;
                displacements[peer] = used;
                used += counts[peer] + (varies ? 1 : 0);
            }
            ints = buffer(used);
        }

        Ints with(IntBinaryOperator valueOfPeerAndIndex) {
            int[] peers = group.peers();
            for (int block = 0; block < peers.length; block++) {
                int peer = peers[block];
                ints.with(displacements[block], counts[block], index -> valueOfPeerAndIndex.applyAsInt(peer, index));
            }
            return ints;
        }

        int[] byteDisplacements() {
            return Arrays.stream(displacements)
                    .map(at -> at * (int) ints.layout().extent())
                    .toArray();
        }

        Layout[] layouts() {
            return Collections.nCopies(counts.length, ints.layout()).toArray(new Layout[0]);
        }
    }
}
