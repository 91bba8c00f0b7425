package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.buffer.KnownData;
import io.rondo.bench.buffer.MessageBuffer;
import io.rondo.bench.buffer.ReductionPattern;
import io.rondo.bench.buffer.ReductionPattern.Operator;
import io.rondo.bench.buffer.TestPattern;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;

/** One rank's arguments to a collective, and what its buffers hold before and after.  */
public final class CollectiveOperands {
    /** A block of more elements than an int can count travels in units of this many bytes, unless it is reduced. */
    public static final int WIDE_BYTES = 16;

    final CollectiveOperation collective;
    final MessageBuffer out;
    final MessageBuffer in;
    final int rank;
    final int ranks;
    final int root;
    final Op op;
    final int[] counts;
    final int[] displacements;
    int count;
    Datatype datatype;

    private final ElementType element;
    private final Call call;
    private long bytes;

    /** The arguments that are the same on every rank and at every size. */
    public record Call(CollectiveOperation collective, ElementType element, Operator operator, int root) {}

    /** With one buffer as both {@code out} and {@code in}, the operation is in place. */
    public CollectiveOperands(Call call, int rank, int ranks, MessageBuffer out, MessageBuffer in) {
        this.call = call;
        this.collective = call.collective;
        this.root = call.root;
        this.op = call.operator.op();
        this.rank = rank;
        this.ranks = ranks;
        this.element = call.element;
        this.out = out;
        this.in = in;
        this.counts = new int[ranks];
        this.displacements = new int[ranks];
        this.datatype = element.datatype();
    }

    /** The operands of the same operation in place, which takes no further memory. */
    CollectiveOperands inLargerBuffer() {
        MessageBuffer both = collective.sendBlocks(ranks) > collective.receiveBlocks(ranks) ? out : in;
        return new CollectiveOperands(call, rank, ranks, both, both);
    }

    boolean inPlace() {
        return out.handle() == in.handle();
    }

    void resize(long size) {
        bytes = size;
        boolean wide = size / element.bytes() > Integer.MAX_VALUE;
        datatype = wide ? MPI.DOUBLE_COMPLEX : element.datatype();
        count = Math.toIntExact(size / (wide ? WIDE_BYTES : element.bytes()));
        boolean split = collective == CollectiveOperation.REDUCE_SCATTER;
        Arrays.setAll(counts, i -> split ? count / ranks + (i < count % ranks ? 1 : 0) : count);
        Arrays.setAll(displacements, i -> i == 0 ? 0 : displacements[i - 1] + counts[i - 1]);
    }

    List<BufferRange> sent(int round) {
        IntFunction<KnownData> own = block -> TestPattern.of(round, rank, block);
        return switch (collective) {
            case BARRIER -> List.of();
            case BCAST, SCATTER -> blocks(out, rank == root ? collective.sendBlocks(ranks) : 0, own);
            case GATHER, ALLTOALL, ALLTOALLV, RING -> blocks(out, collective.sendBlocks(ranks), own);
            case ALLGATHER -> List.of(new BufferRange(out, inPlace() ? rank * bytes : 0, bytes, own.apply(0)));
            case REDUCE, ALLREDUCE, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK ->
                whole(
                        out,
                        collective.sendBlocks(ranks) * bytes,
                        ReductionPattern.of(element, call.operator, round, ranks, rank, rank + 1));
        };
    }

    List<BufferRange> received(int round) {
        KnownData reduced = ReductionPattern.of(element, call.operator, round, ranks, 0, ranks);
        return switch (collective) {
            case BARRIER -> List.of();
            case BCAST -> whole(out, bytes, TestPattern.of(round, root, 0));
            case SCATTER -> whole(in, bytes, TestPattern.of(round, root, rank));
            case RING -> whole(in, bytes, TestPattern.of(round, previous(), 0));
            case GATHER -> blocks(in, rank == root ? ranks : 0, sender -> TestPattern.of(round, sender, 0));
            case ALLGATHER -> blocks(in, ranks, sender -> TestPattern.of(round, sender, 0));
            case ALLTOALL, ALLTOALLV -> blocks(in, ranks, sender -> TestPattern.of(round, sender, rank));
            case REDUCE -> whole(in, rank == root ? bytes : 0, reduced);
            case ALLREDUCE -> whole(in, bytes, reduced);
            case REDUCE_SCATTER -> whole(in, (long) counts[rank] * element.bytes(), reduced.from(displacements[rank]));
            case REDUCE_SCATTER_BLOCK -> whole(in, bytes, reduced.from((long) rank * count));
        };
    }

    int next() {
        return (rank + 1) % ranks;
    }

    int previous() {
        return (rank + ranks - 1) % ranks;
    }

    private static List<BufferRange> whole(MessageBuffer buffer, long length, KnownData pattern) {
        return List.of(new BufferRange(buffer, 0, length, pattern));
    }

    private List<BufferRange> blocks(MessageBuffer buffer, int blocks, IntFunction<KnownData> pattern) {
        return IntStream.range(0, blocks)
                .mapToObj(block -> new BufferRange(buffer, block * bytes, bytes, pattern.apply(block)))
                .toList();
    }
}
