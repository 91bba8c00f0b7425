package io.rondo.collective.device;

import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.SegmentBranch;
import io.rondo.collective.segment.CollectiveSegment.Answer;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.cuda.ControlBlock;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Payload;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.EnqueuedCall;
import io.rondo.transport.cudaipc.PeerBuffers;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A collective as kernels that work on all ranks' buffers at once. The lowest rank on each GPU is its <em>worker</em>,
 * since a GPU takes far longer to change between processes than to run such a kernel. There are three phases:
 *
 * <ol>
 *   <li>Each rank waits for the application's earlier work on its buffers, and publishes their keys.
 *   <li>The workers map the buffers, and all vote. Unless all agree, nothing is written and the step answers no.
 *   <li>The workers launch, and publish once their kernels have ended. Until all have, no buffer is free.
 * </ol>
 *
 * <p>A buffer that cannot be mapped is copied to a staging buffer before the vote, or from one at the end.
 *
 * <p>If all ranks have enqueued the call, their kernels are on their streams already, and none waits in the first phase. Each
 * maps the inputs that it needs, and after the vote only tells its kernel where those are.
 */
abstract class MappedStep extends SegmentBranch {
    // What a rank publishes in the first phase: some words, and a key for each buffer that is not empty.
    private static final int MAPPABLE = 0;
    private static final int UUID_HIGH = 1;
    private static final int UUID_LOW = 2;
    private static final int DELEGATES = 3;
    private static final int INPUT_BYTES = 4;
    private static final int OUTPUT_BYTES = 5;
    private static final int FIRST_READER = 6;
    private static final int WORDS = 7;
    private static final int INPUT_KEY = WORDS * Long.BYTES;
    private static final int OUTPUT_KEY = INPUT_KEY + PeerBuffers.KEY_BYTES;
    private static final int KEYS_BYTES = OUTPUT_KEY + PeerBuffers.KEY_BYTES;

    final RankBuffers[] ranks;
    final int rank;
    final Memory input = new Memory();
    final Memory output = new Memory();

    private final Region inputRegion;
    private final Region outputRegion;

    private final boolean isWholeCall;
    private final Payload bound = new Payload();
    private final long[] words = new long[WORDS];
    private @Nullable PeerBuffers mappings;
    private @Nullable GpuContext gpu;

    /** Null unless the call is enqueued here; and after the first phase, unless it is on all ranks. */
    private @Nullable EnqueuedCall enqueued;

    private Stage stage = Stage.EXPOSE;
    private long launch;

    /** The regions are contiguous. */
    MappedStep(ScheduleBuilder schedule, Region input, Region output) {
        super(schedule.segment());
        this.isWholeCall = schedule.isWholeCall();
        this.rank = segment.rank;
        this.inputRegion = input;
        this.outputRegion = output;
        this.ranks = new RankBuffers[segment.size()];
        for (int peer = 0; peer < ranks.length; peer++) {
            ranks[peer] = new RankBuffers();
        }
    }

    /** Whether a kernel can do this call, and a rank's buffers have the sizes that it assumes. */
    abstract boolean accepts(Schedule run, int peer);

    /** Where, in each input, the part for a rank begins. */
    abstract long offsetOfPart(int receiver);

    /** Whether this rank, as a worker, writes to a rank's output. */
    abstract boolean writesTo(int peer);

    /** Starts this worker's part, on the copy stream of its GPU. */
    abstract void launch(Schedule run, GpuContext on);

    @Override
    protected final Answer ask(Schedule run) {
        SequenceFlags flags = segment.flags();
        if (stage == Stage.EXPOSE && tryExpose(run, flags)) {
            stage = Stage.VOTE;
        }
        if (stage == Stage.VOTE
                && !isCopying()
                && run.hasArrived(segment, SequenceFlags.EVERYONE)
                && tryVote(run, flags)) {
            stage = Stage.LAUNCH;
        }
        if (stage == Stage.LAUNCH && run.hasArrived(segment, SequenceFlags.EVERYONE)) {
            if (!allAgree(flags)) {
                EnqueuedCall ours = run.enqueued();
                if (ours != null) {
                    ours.decline();
                }
                return end(flags, Answer.NO);
            } else if (enqueued != null) {
                connectStreams(enqueued);
                return end(flags, Answer.YES);
            }
            if (isWorker()) {
                GpuContext on = gpu();
                launch(run, on);
                on.copyStream.flush();
                launch = on.copyStream.launchNumber();
            }

            stage = Stage.REPORT;
        }
        if (stage == Stage.REPORT
                && (!isWorker() || gpu().copyStream.isDone(launch))
                && flags.reserve(run.number(), 0) >= 0) {
            unmapBuffers();
            run.publish(flags);
            stage = Stage.LEAVE;
        }
        if (stage == Stage.LEAVE && run.hasArrived(segment, SequenceFlags.EVERYONE)) {
            Objects.requireNonNull(mappings).unpublish(true);
            stage = Stage.COPY_BACK;
        }
        return stage == Stage.COPY_BACK && !isCopying() ? end(flags, Answer.YES) : Answer.NOT_YET;
    }

    /** After this rank's vote a worker may write to its buffer at any time, unless some rank has left without voting. */
    @Override
    protected final boolean canStop() {
        return !isCopying()
                && (stage.compareTo(Stage.LAUNCH) < 0
                        || IntStream.range(0, ranks.length).anyMatch(segment.flags()::hasLeft));
    }

    @Override
    protected final boolean stop() {
        unmapBuffers();
        if (mappings != null) {
            mappings.unpublish(false);
        }

        enqueued = null;
        input.clear();
        output.clear();
        stage = Stage.EXPOSE;
        return true;
    }

    @Override
    protected final int[] awaitedRanks() {
        return stage == Stage.REPORT || isCopying() || awaitsStream() ? new int[0] : super.awaitedRanks();
    }

    @Override
    protected final String awaited() {
        return awaitsStream() ? "earlier work on the stream of a buffer" : super.awaited();
    }

    private Answer end(SequenceFlags flags, Answer answer) {
        flags.finish();
        stop();
        return answer;
    }

    private boolean tryExpose(Schedule run, SequenceFlags flags) {
        view(run, inputRegion, input);
        view(run, outputRegion, output);
        enqueued = isWholeCall ? run.enqueued() : null;
        long at = !awaitsStream() ? flags.reserve(run.number(), KEYS_BYTES) : -1;
        if (at < 0) {
            return false;
        }
        Memory either = input.size() > 0 ? input : output;
        gpu = either.onDevice() ? DeviceRegion.of(either).gpu() : null;
        if (mappings == null) {
            mappings = run.resources.p2p.devices.newPeerBuffers();
        }
        words[MAPPABLE] = 0;
        if (mappings != null
                && gpu != null
                && (input.size() == 0 || mappings.publish(input, false, flags.memory, at + INPUT_KEY))
                && (output.size() == 0 || mappings.publish(output, true, flags.memory, at + OUTPUT_KEY))) {
            UUID device = gpu.device.uuid();
            words[MAPPABLE] = 1;
            words[UUID_HIGH] = device.getMostSignificantBits();
            words[UUID_LOW] = device.getLeastSignificantBits();
            words[DELEGATES] = mappings.delegates ? 1 : 0;
            words[INPUT_BYTES] = input.size();
            words[OUTPUT_BYTES] = output.size();
            words[FIRST_READER] = enqueued == null ? EnqueuedCall.NO_ENTRY : enqueued.firstReaderEntry();
        }
        flags.memory.putLongs(at, words, WORDS);
        run.publish(flags);
        return true;
    }

    private boolean tryVote(Schedule run, SequenceFlags flags) {
        boolean acceptable = readRanks(run, flags);
        long at = awaitsStream() ? -1 : flags.reserve(run.number(), Long.BYTES);
        if (at >= 0) {
            boolean yes = acceptable
                    && (enqueued != null
                            ? mapSources(enqueued, flags.memory)
                            : !isWorker() || mapBuffers(flags.memory));
            flags.memory.putLong(at, yes ? 1 : 0);
            run.publish(flags);
        }
        return at >= 0;
    }

    private void view(Schedule run, Region region, Memory span) {
        if (run.bind(region, bound).bytes() == 0) {
            span.clear();
        } else {
            bound.view(0, bound.bytes(), span);
        }
        bound.clear();
    }

    private boolean mapSources(EnqueuedCall call, Memory shared) {
        int source = 0;
        for (int peer = 0; output.size() > 0 && peer < ranks.length; peer++) {
            if (ranks[peer].inputBytes > 0 && !call.map(source++, shared, ranks[peer].at + INPUT_KEY)) {
                return false;
            }
        }
        return true;
    }

    private void connectStreams(EnqueuedCall call) {
        int source = 0;
        long offset = offsetOfPart(rank);
        for (int peer = 0; peer < ranks.length; peer++) {
            RankBuffers other = ranks[peer];
            if (output.size() > 0 && other.inputBytes > 0) {
                long entry = ControlBlock.entryOf(other.words[FIRST_READER], rank);
                call.connect(source++, entry, offset, other.inputBytes - offset, null);
            }
            if (input.size() > 0 && other.outputBytes > 0) {
                call.awaitReader(peer);
            }
        }
    }

    private boolean allAgree(SequenceFlags flags) {
        for (int peer = 0; peer < ranks.length; peer++) {
            if (flags.memory.getLong(flags.dataOf(peer, Long.BYTES)) == 0) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether all their buffers are acceptable. */
    private boolean readRanks(Schedule run, SequenceFlags flags) {
        for (int peer = 0; peer < ranks.length; peer++) {
            RankBuffers buffers = ranks[peer];
            buffers.at = flags.dataOf(peer, KEYS_BYTES);
            flags.memory.getLongs(buffers.at, buffers.words, WORDS);
            buffers.inputBytes = buffers.words[INPUT_BYTES];
            buffers.outputBytes = buffers.words[OUTPUT_BYTES];
            enqueued = buffers.isEnqueued() ? enqueued : null;
            if (buffers.words[MAPPABLE] == 0 || !accepts(run, peer)) {
                return false;
            }
        }
        for (int peer = 0; peer < ranks.length; peer++) {
            ranks[peer].worker = workerOf(peer);
        }
        return true;
    }

    /** Never a rank that has enqueued the call, since CUDA may keep its launch behind its waiting stream. */
    private int workerOf(int peer) {
        int lowest = -1;
        for (int other = 0; other < ranks.length; other++) {
            if (ranks[other].isEnqueued()) {
                continue;
            } else if (other == peer || ranks[peer].sharesKernelWith(ranks[other])) {
                return other;
            }
            lowest = lowest < 0 ? other : lowest;
        }
        return lowest;
    }

    private boolean mapBuffers(Memory shared) {
        PeerBuffers peers = Objects.requireNonNull(mappings);
        GpuContext on = gpu();
        for (int peer = 0; peer < ranks.length; peer++) {
            RankBuffers buffers = ranks[peer];
            boolean written = buffers.outputBytes > 0 && writesTo(peer);
            buffers.input = buffers.inputBytes > 0 ? peers.open(on, shared, buffers.at + INPUT_KEY) : 0;
            buffers.output = written ? peers.open(on, shared, buffers.at + OUTPUT_KEY) : 0;
            if ((buffers.inputBytes > 0 && buffers.input == 0) || (written && buffers.output == 0)) {
                return false;
            }
        }
        return true;
    }

    private void unmapBuffers() {
        if (mappings != null && gpu != null) {
            mappings.close(gpu);
        }
        gpu = null;
    }

    private boolean awaitsStream() {
        return enqueued == null && (DeviceContext.isBusy(input) || DeviceContext.isBusy(output));
    }

    private boolean isCopying() {
        return mappings != null && mappings.isCopying();
    }

    private boolean isWorker() {
        return ranks[rank].worker == rank;
    }

    private GpuContext gpu() {
        return Objects.requireNonNull(gpu);
    }

    /** What this rank does next. */
    private enum Stage {
        EXPOSE,
        VOTE,
        LAUNCH,
        REPORT,
        LEAVE,
        COPY_BACK
    }

    /** What a rank has published about its GPU and its two buffers. */
    static final class RankBuffers {
        long inputBytes;
        long outputBytes;

        /** The rank that launches kernels on this one's behalf, which may be itself. */
        int worker;

        /** The addresses of the buffers in our context, once we have mapped them. */
        long input;

        long output;

        private final long[] words = new long[WORDS];
        private long at;

        private boolean isEnqueued() {
            return words[FIRST_READER] != EnqueuedCall.NO_ENTRY;
        }

        private boolean sharesKernelWith(RankBuffers other) {
            return words[DELEGATES] != 0
                    && other.words[DELEGATES] != 0
                    && words[UUID_HIGH] == other.words[UUID_HIGH]
                    && words[UUID_LOW] == other.words[UUID_LOW];
        }
    }
}
