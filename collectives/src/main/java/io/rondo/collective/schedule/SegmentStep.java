package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.datatype.Payload;

/**
 * A whole shared-memory algorithm as one step. It is a series of phases, numbered from 0. In each, a rank writes its
 * data, publishes it, waits for the ranks that it needs, and reads theirs. The data of one phase stays readable while that
 * of the next is written.
 *
 * <p>Unless overridden, it is one phase without data in which a rank waits for nobody.
 */
public class SegmentStep extends Step {
    /** As a {@link #source}: every other rank. */
    public static final int EVERYONE = SequenceFlags.EVERYONE;

    protected final CollectiveSegment segment;

    /** This rank's buffers, in host memory, while the step runs. */
    protected final Payload input = new Payload();

    protected final Payload output = new Payload();

    Region inputRegion = Region.NONE;
    Region outputRegion = Region.NONE;

    /** 0 between runs. */
    private long phases;

    private long current;
    private boolean published;

    public SegmentStep(CollectiveSegment segment) {
        this.segment = segment;
    }

    /** Prepares for the buffers of this run, and returns how many phases they take. */
    protected long begin() {
        return 1;
    }

    /** Whose data this rank needs in a phase: one rank's, {@link #EVERYONE}'s, or, as its own rank, nobody's. */
    protected int source(long phase) {
        return segment.rank;
    }

    /** How many bytes this rank publishes in a phase. */
    protected int length(long phase) {
        return 0;
    }

    /** Writes this rank's data, which starts at an offset in the segment. */
    protected void write(Schedule run, long phase, long offset) {}

    /** Reads the data of the phase that this rank published last, unless it needs nobody's. */
    protected void read(Schedule run, long phase) {}

    /** How many pieces of a length it takes to cover a total. */
    protected static long pieces(long total, long length) {
        return (total + length - 1) / length;
    }

    @Override
    protected final boolean advance(Schedule run) {
        if (phases == 0) {
            run.bind(inputRegion, input);
            run.bind(outputRegion, output);
            phases = begin();
        }
        SequenceFlags flags = segment.flags();
        for (; current < phases; current++) {
            if (!published) {
                long offset = flags.reserve(run.number(), length(current));
                if (offset < 0) {
                    return false;
                }
                write(run, current, offset);
                run.publish(flags);
                published = true;
            }
            int source = source(current);
            if (source != segment.rank) {
                if (!run.hasArrived(segment, source)) {
                    return false;
                }
                read(run, current);
            }
            published = false;
        }
        flags.finish();
        return stop();
    }

    @Override
    protected final boolean stop() {
        phases = 0;
        current = 0;
        published = false;
        input.clear();
        output.clear();
        return true;
    }

    @Override
    protected final int[] awaitedRanks() {
        return segment.awaited();
    }

    @Override
    final boolean needsPeersInCall() {
        return !segment.flags().waitsForRoom();
    }
}
