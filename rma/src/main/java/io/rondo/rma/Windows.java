package io.rondo.rma;

import io.rondo.collective.Collectives;
import io.rondo.collective.CommCollectives;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.ProgressSettings;
import io.rondo.protocol.ActiveMessageId;
import io.rondo.protocol.CloseWait;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.shm.ShmSettings;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The windows of one rank. It is made with the first of them, and used under the rank's lock. */
public final class Windows {
    // The counters of one way.
    static final int PUTS = 0;
    static final int GETS = 1;
    static final int ACCUMULATES = 2;

    /** From the context of a window's communicator, which keeps its messages out of reports on the program's. */
    private static final int CONTEXT_OFFSET = 3;

    final PointToPoint p2p;
    final Collectives collectives;
    final Notices notices;
    final boolean singleCopy;
    final boolean hasProgressThread;

    /** By the id of their contexts. */
    private final Map<Integer, Window> open = new HashMap<>();

    private final AlgorithmCounter[][] counters = new AlgorithmCounter[Way.values().length][];
    private int assisted;

    /** How an access reaches its target. */
    enum Way {
        MAPPED,
        SINGLE_COPY,
        CUDA_IPC,
        MESSAGES
    }

    public Windows(PointToPoint p2p, Collectives collectives, Settings settings, Notices notices) {
        this.notices = notices;
        this.p2p = p2p;
        this.collectives = collectives;
        singleCopy = settings.get(ShmSettings.SINGLE_COPY);
        hasProgressThread = settings.get(ProgressSettings.THREAD);
        for (Way way : Way.values()) {
            String name = way.name().toLowerCase(Locale.ROOT);
            counters[way.ordinal()] = new AlgorithmCounter[] {
                collectives.counter("put ".concat(name)),
                collectives.counter("get ".concat(name)),
                collectives.counter("accumulate ".concat(name))
            };
        }
        p2p.register(ActiveMessageId.WINDOW, this::onMessage);
    }

    /**
     * Makes a window with the other ranks of a communicator, which from then on serves nothing else.
     *
     * @param forClosing the collectives of a second such communicator; see {@link WindowClosing}
     * @param call the program's, for the report of a hang
     */
    public Window create(
            Context among, CommCollectives together, CommCollectives forClosing, Exposure own, String call) {
        Context context = among.withOffset(CONTEXT_OFFSET);
        WindowSetup setup = new WindowSetup(this, context, together, own, call);
        setup.run();
        Window window = new Window(setup, forClosing);
        open.put(context.id(), window);
        if (setup.assists && assisted++ == 0) {
            DirectPath.assistInWaits(p2p, true);
        }
        window.barrier(call);
        return window;
    }

    /** For Finalize, which an exception may have brought about while other ranks wait for this one's locks. */
    public void abandonEpochs(String call) {
        for (Window window : List.copyOf(open.values())) {
            try {
                window.epochs.abandon(call);
            } catch (RondoException jobHasFailed) {
                // That has been announced, and ends the other ranks' waits too.
            }
        }
    }

    AlgorithmCounter[] counters(Way way) {
        return counters[way.ordinal()];
    }

    /** The message takes the place of a batch's size. */
    void send(Window window, int rank, CloseWait.Message message) {
        ByteBuffer out = ByteBuffer.allocate(BatchStream.HEADER_BYTES);
        BatchStream.putHeader(out, window.context, rank, WindowLink.CLOSING, message.ordinal());
        p2p.sendActive(window.targets[rank].worldRank, ActiveMessageId.WINDOW, out.array());
    }

    void remove(Context context, boolean assists) {
        open.remove(context.id());
        if (assists && --assisted == 0) {
            DirectPath.assistInWaits(p2p, false);
        }
    }

    private void onMessage(int worldRank, Memory message) {
        byte[] bytes = new byte[(int) message.size()];
        message.getBytes(0, bytes);
        ByteBuffer in = ByteBuffer.wrap(bytes);
        Window window = open.get(in.getInt());
        int source = in.getInt();
        int tag = in.get();
        if (window == null
                || source < 0
                || source >= window.targets.length
                || window.targets[source].worldRank != worldRank) {
            if (tag != WindowLink.CLOSING) {
                throw ErrorClass.INTERN.error("a message for a window that the two ranks do not share");
            }
        } else if (tag == WindowLink.CLOSING) {
            window.closing.onMessage(source, CloseWait.Message.values()[in.getInt()]);
        } else {
            window.links.of(window.targets[source]).onMessage(tag, in);
        }
    }
}
