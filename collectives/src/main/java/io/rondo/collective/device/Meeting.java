package io.rondo.collective.device;

import io.rondo.collective.node.Answer;
import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.Attempt;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Payload;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.PeerBuffers;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A collective as kernels that work on all ranks' buffers at once. The lowest rank on each GPU is its <em>worker</em>,
 * since a GPU takes far longer to change between processes than to run such a kernel. There are three rounds:
 *
 * <ol>
 *   <li>Each rank waits for the application's earlier work on its buffers, and posts its {@link Offer}.
 *   <li>The workers map the buffers, and all vote. Nothing is written unless all agree.
 *   <li>The workers launch, and post once their kernels have ended. Until all have, no buffer is free.
 * </ol>
 */
abstract class Meeting extends Attempt {
    private static final long NO = 0;
    private static final long YES = 1;

    /** By rank. */
    final Offer[] offers;

    final int rank;

    private final CollectiveSegment board;
    private final Region inputRegion;
    private final Region outputRegion;
    private final Payload bound = new Payload();
    private final Memory input = new Memory();
    private final Memory output = new Memory();
    private @Nullable PeerBuffers windows;
    private @Nullable GpuContext gpu;
    private Phase phase = Phase.OFFER;
    private boolean agreed;
    private long ticket;

    /** The regions are contiguous. */
    Meeting(CollectiveSegment board, Region input, Region output) {
        this.board = board;
        this.rank = board.rank();
        this.inputRegion = input;
        this.outputRegion = output;
        this.offers = new Offer[board.size()];
        Arrays.setAll(offers, peer -> new Offer());
    }

    /** Whether a kernel can do this call, and a rank's buffers have the sizes that it assumes. */
    abstract boolean accepts(Schedule run, int peer);

    /** Whether this rank, as a worker, writes to a rank's output. */
    abstract boolean writesTo(int peer);

    /** Starts this worker's part, on the lane of its GPU. */
    abstract void launch(Schedule run, GpuContext on);

    @Override
    protected final Answer attempt(Schedule run) {
        while (phase != Phase.ENDED) {
            if (!tryPhase(run, board.rounds())) {
                return Answer.NOT_YET;
            }
            phase = phase == Phase.LAUNCH && !agreed ? Phase.ENDED : phase.next();
            noteProgress(run);
        }
        phase = Phase.OFFER;
        return agreed ? Answer.YES : Answer.NO;
    }

    @Override
    protected final String awaited(Schedule run) {
        if (phase == Phase.OFFER && !buffersAreReady()) {
            return "earlier work on the stream of a buffer";
        }
        return phase == Phase.REPORT ? "the device" : board.awaited();
    }

    private boolean tryPhase(Schedule run, Rounds rounds) {
        return switch (phase) {
            case OFFER -> tryOffer(run, rounds);
            case VOTE -> tryVote(run, rounds);
            case LAUNCH -> tryLaunch(run, rounds);
            case REPORT -> tryReport(rounds);
            case LEAVE, ENDED -> rounds.allHavePosted();
        };
    }

    private boolean tryOffer(Schedule run, Rounds rounds) {
        bind(run, inputRegion, input);
        bind(run, outputRegion, output);
        if (!buffersAreReady() || !rounds.mayPost(Offer.BYTES)) {
            return false;
        }
        Memory either = input.size() > 0 ? input : output;
        gpu = either.onDevice() ? io.rondo.cuda.DeviceRegion.of(either).gpu() : null;
        if (windows == null) {
            windows = devices(run).newPeerBuffers();
        }
        boolean mappable = windows != null
                && gpu != null
                && Offer.write(windows, gpu, input, output, rounds.memory(), rounds.outbox(Offer.BYTES));
        rounds.post(mappable ? YES : NO);
        return true;
    }

    private boolean tryVote(Schedule run, Rounds rounds) {
        if (!rounds.allHavePosted()) {
            return false;
        }
        boolean able = allSaidYes(rounds) && readOffers(run, rounds) && (!isWorker() || openBuffers(rounds.memory()));
        rounds.post(able ? YES : NO);
        return true;
    }

    private boolean tryLaunch(Schedule run, Rounds rounds) {
        if (!rounds.allHavePosted()) {
            return false;
        }
        agreed = allSaidYes(rounds);
        ticket = 0;
        if (!agreed) {
            closeBuffers();
        } else if (isWorker()) {
            launch(run, gpu());
            gpu().copyStream().flush();
            ticket = gpu().copyStream().launchNumber();
        }
        return true;
    }

    private boolean tryReport(Rounds rounds) {
        if (!gpu().copyStream().isDone(ticket)) {
            return false;
        }
        closeBuffers();
        rounds.post(YES);
        return true;
    }

    private void bind(Schedule run, Region region, Memory span) {
        if (region.isEmpty()) {
            span.clear();
        } else {
            run.bind(region, bound).view(0, region.bytes(), span);
        }
    }

    private boolean buffersAreReady() {
        return isReady(input) && isReady(output);
    }

    private static boolean isReady(Memory span) {
        DeviceContext context = DeviceContext.of(span);
        return context == null || context.isReady();
    }

    private boolean allSaidYes(Rounds rounds) {
        for (int peer = 0; peer < offers.length; peer++) {
            if (rounds.sizeFrom(peer) != YES) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether all are acceptable. */
    private boolean readOffers(Schedule run, Rounds rounds) {
        for (int peer = 0; peer < offers.length; peer++) {
            Offer offer = offers[peer];
            offer.read(rounds.memory(), rounds.inbox(peer, Offer.BYTES));
            offer.worker = 0;
            while (offer.worker < peer && !offer.sharesKernelWith(offers[offer.worker])) {
                offer.worker++;
            }
            if (!accepts(run, peer)) {
                return false;
            }
        }
        return true;
    }

    private boolean isWorker() {
        return offers[rank].worker == rank;
    }

    private boolean openBuffers(Memory posts) {
        PeerBuffers views = Objects.requireNonNull(windows);
        for (int peer = 0; peer < offers.length; peer++) {
            if (!offers[peer].openInput(views, gpu(), posts)
                    || (writesTo(peer) && !offers[peer].openOutput(views, gpu(), posts))) {
                return false;
            }
        }
        return true;
    }

    private void closeBuffers() {
        if (windows != null && gpu != null) {
            windows.close(gpu);
        }
        bound.clear();
        input.clear();
        output.clear();
    }

    private GpuContext gpu() {
        return Objects.requireNonNull(gpu);
    }

    private enum Phase {
        OFFER,
        VOTE,
        LAUNCH,
        REPORT,
        LEAVE,
        ENDED;

        Phase next() {
            return switch (this) {
                case OFFER -> VOTE;
                case VOTE -> LAUNCH;
                case LAUNCH -> REPORT;
                case REPORT -> LEAVE;
                case LEAVE, ENDED -> ENDED;
            };
        }
    }
}
