package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.GpuFlags;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The immediate path of ranks that share a GPU and are in the same blocking call. Each posts an offer of its two buffers
 * beside its doorbell, and the first of them, the <em>worker</em>, claims all offers and launches one kernel. That takes a
 * third of the methods of the general path, which matters until they are compiled.
 *
 * <p>Until it is claimed an offer can be withdrawn, and then nothing has happened. So a rank whose peers are late, or make
 * the call in another form, simply goes on to the general path.
 */
public final class JointLaunch {
    public static final int MOST_RANKS = 32;

    /** How many words of an offer the call defines. They come first. */
    public static final int TERMS = 4;

    /** Equal in the offers for one call. */
    private static final int MEETING = TERMS;

    private static final int UUID_HIGH = TERMS + 1;
    private static final int UUID_LOW = TERMS + 2;
    private static final int INPUT = TERMS + 3;
    private static final int OUTPUT = INPUT + IpcKey.WORDS;
    private static final int WORDS = OUTPUT + IpcKey.WORDS;

    // On a rank's noticeboard: the offer's number and phase, the launch that has taken it, and its words.
    private static final int STATE = 0;
    private static final int LAUNCH = 8;
    private static final int OFFER = 16;

    private static final long NONE = 0;
    private static final long READY = 1;
    private static final long CLAIMED = 2;
    private static final long LAUNCHED = 3;
    private static final long PHASE_MASK = 3;

    private static final long PATIENCE_NANOS = 500_000;
    private static final int SPINS_PER_CHECK = 64;
    private static final int CHECKS_BEFORE_YIELDING = 32;
    private static final int MOST_SKIPPED_CALLS = 4096;

    /** This rank's offer. The caller sets the terms. */
    public final long[] own = new long[WORDS];

    private final CudaIpc ipc;
    private final NodePeers peers;
    private final Memory board;
    private final long[] theirs = new long[WORDS];
    private final Memory[] offers = new Memory[MOST_RANKS];
    private final long[] states = new long[MOST_RANKS];
    private final long[] addresses = new long[2 * MOST_RANKS];
    private final IpcKey[] keys = new IpcKey[2 * MOST_RANKS];

    private long number;
    private long deadline;
    private int spins;
    private int skips;
    private int nextSkips;
    private long workersInode;
    private @Nullable GpuFlags workersFlags;

    /** One rank's call. */
    public interface Party {
        /** Polls, and returns whether the call has to take the general path after all. */
        boolean isCalledOff();

        /** Asked last, when the other ranks are known to be in the call, and so all that they sent before has arrived. */
        default boolean mayCommit() {
            return true;
        }

        /** Whether another rank's terms fit ours. */
        boolean accepts(long[] terms);

        /** Starts the work on the copy stream, given the address of each rank's input, followed by that of its output. */
        void launch(GpuContext gpu, long[] addresses);
    }

    JointLaunch(CudaIpc ipc) {
        this.ipc = ipc;
        peers = ipc.peers;
        board = peers.own.offer;
        for (int i = 0; i < keys.length; i++) {
            keys[i] = new IpcKey();
        }
    }

    /**
     * Makes a call on two spans of device memory, or else returns false with nothing done.
     *
     * @param ranks of the world, and all on this node
     * @param contextAtWorker the number by which the first of them knows the communicator
     */
    public boolean run(Party party, int[] ranks, boolean isWorker, int contextAtWorker, Memory input, Memory output) {
        if (skips > 0) {
            skips--;
            return false;
        }
        GpuContext gpu = DeviceRegion.of(input).gpu();
        if (!describe(input, gpu, isWorker, INPUT) || !describe(output, gpu, isWorker, OUTPUT)) {
            return false;
        }
        UUID uuid = gpu.device.uuid();
        own[MEETING] = (long) contextAtWorker << Integer.SIZE
                | peers.ofRank(ranks[0]).index << Short.SIZE
                | peers.ofRank(ranks[1]).index;
        own[UUID_HIGH] = uuid.getMostSignificantBits();
        own[UUID_LOW] = uuid.getLeastSignificantBits();
        board.putLongs(OFFER, own, WORDS);
        number += PHASE_MASK + 1;
        deadline = 0;
        spins = 0;
        boolean launched = isWorker ? work(party, ranks, gpu) : follow(party, peers.ofRank(ranks[0]).offer);
        nextSkips = launched ? 0 : nextSkips;
        return launched;
    }

    private boolean describe(Memory span, GpuContext gpu, boolean isWorker, int at) {
        DeviceRegion region = DeviceRegion.of(span);
        if (!gpu.equals(region.gpu()) || !region.isReady()) {
            return false;
        }
        IpcKey key = keys[at == INPUT ? 0 : 1];
        long address = span.address();
        key.describe(peers.own.rank, region, address);
        key.slot = isWorker ? IpcKey.NOT_EXPORTED : ipc.exports.slotOf(region, address + span.size());
        key.write(own, at);
        addresses[at == INPUT ? 0 : 1] = address;
        return isWorker || key.slot != IpcKey.NOT_EXPORTED;
    }

    private boolean work(Party party, int[] ranks, GpuContext gpu) {
        board.putLong(STATE, number | READY);
        boolean agreed = true;
        for (int rank = 1; agreed && rank < ranks.length; rank++) {
            offers[rank] = peers.ofRank(ranks[rank]).offer;
            states[rank] = awaitOffer(party, offers[rank]);
            agreed = states[rank] != NONE;
            keys[2 * rank].read(theirs, INPUT);
            keys[2 * rank + 1].read(theirs, OUTPUT);
        }
        board.putLong(STATE, NONE);
        agreed = agreed && party.mayCommit();
        int claimed = 1;
        while (agreed && claimed < ranks.length) {
            agreed = offers[claimed].compareAndSetLong(STATE, states[claimed], CLAIMED);
            claimed += agreed ? 1 : 0;
        }
        long launch = 0;
        try {
            launch = agreed ? launch(party, ranks.length, gpu) : 0;
        } finally {
            for (int rank = 1; rank < claimed; rank++) {
                Memory offer = offers[rank];
                offer.putLong(LAUNCH, launch);
                offer.putLong(STATE, launch != 0 ? LAUNCHED : NONE);
            }
        }
        if (launch != 0) {
            awaitLaunch(party, gpu.flags, launch);
            ipc.pointers.poll();
        }
        return launch != 0;
    }

    /** Returns the launch's number, or 0 if a buffer cannot be mapped. */
    private long launch(Party party, int ranks, GpuContext gpu) {
        MappingCache cache = ipc.cacheOf(gpu);
        boolean mapped = true;
        for (int i = 2; mapped && i < 2 * ranks; i++) {
            mapped = cache.acquire(keys[i]);
            addresses[i] = keys[i].mappedAddress;
        }
        if (mapped) {
            party.launch(gpu, addresses);
            cache.stream.flush();
        } else {
            backOff();
        }
        for (int i = 2; i < 2 * ranks; i++) {
            cache.release(keys[i]);
        }
        return mapped ? cache.stream.launchNumber() : 0;
    }

    private boolean follow(Party party, Memory worker) {
        if (awaitOffer(party, worker) == NONE || !party.mayCommit()) {
            return false;
        }
        long ready = number | READY;
        board.putLong(STATE, ready);
        long state;
        while ((state = board.getLong(STATE)) == ready || state == CLAIMED) {
            if (state == CLAIMED) {
                pause(party);
            } else if (givesUp(party) && board.compareAndSetLong(STATE, ready, NONE)) {
                return false;
            }
        }
        if (state == LAUNCHED) {
            awaitLaunch(party, flagsOfWorker(), board.getLong(LAUNCH));
        }
        return state == LAUNCHED;
    }

    /** Reads another rank's offer for this call, and returns its state; {@link #NONE} if there is none that fits. */
    private long awaitOffer(Party party, Memory offer) {
        do {
            long state = offer.getLong(STATE);
            if ((state & PHASE_MASK) == READY) {
                offer.getLongs(OFFER, theirs, WORDS);
                if (theirs[MEETING] == own[MEETING] && offer.getLong(STATE) == state) {
                    if (theirs[UUID_HIGH] == own[UUID_HIGH]
                            && theirs[UUID_LOW] == own[UUID_LOW]
                            && party.accepts(theirs)) {
                        return state;
                    }
                    backOff();
                    return NONE;
                }
            }
        } while (!givesUp(party));
        return NONE;
    }

    private void awaitLaunch(Party party, GpuFlags flags, long launch) {
        // Most kernels end before a poll would, if that is still interpreted.
        for (int looks = 0; flags.lastFinishedLaunch() < launch; looks++) {
            if (looks > SPINS_PER_CHECK * CHECKS_BEFORE_YIELDING) {
                pause(party);
            }
        }
    }

    private GpuFlags flagsOfWorker() {
        IpcKey key = keys[2];
        key.read(theirs, INPUT);
        if (workersFlags == null || key.inode != workersInode) {
            workersInode = key.inode;
            workersFlags = peers.flagsOf(key.file());
        }
        return workersFlags;
    }

    private boolean givesUp(Party party) {
        boolean calledOff = pause(party);
        if (calledOff || spins % SPINS_PER_CHECK != 0) {
            return calledOff;
        }
        long now = System.nanoTime();
        deadline = deadline == 0 ? now + PATIENCE_NANOS : deadline;
        if (now - deadline > 0) {
            backOff();
        }
        return now - deadline > 0;
    }

    /** Polls now and then, and returns whether that has called the call off. */
    private boolean pause(Party party) {
        if (++spins % SPINS_PER_CHECK != 0) {
            return false;
        } else if (spins > SPINS_PER_CHECK * CHECKS_BEFORE_YIELDING) {
            Linux.yieldCore();
        }
        return party.isCalledOff();
    }

    /** What has kept the ranks apart may do so again, so ever more calls do without trying. */
    private void backOff() {
        skips = nextSkips;
        nextSkips = Math.min(2 * nextSkips + 1, MOST_SKIPPED_CALLS);
    }
}
