package io.rondo.collective.schedule;

import io.rondo.collective.node.Answer;
import io.rondo.collective.node.Errands;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Asks whether all ranks made the same call. Each describes its own to rank 0, which answers with the first difference,
 * if there is one. All ranks then fail with that answer.
 */
final class Agreement extends Branch {
    private static final int TEXT_BYTES = 512;

    private final Context context;
    private final String call;
    private final Errands errands;
    private final byte[][] calls;
    private final byte[] verdict = new byte[TEXT_BYTES];
    private int phase;

    Agreement(PointToPoint p2p, Context context, String call) {
        this.context = context;
        this.call = call;
        this.errands = new Errands(p2p, context);
        this.calls = new byte[context.rank() == 0 ? context.size() : 1][TEXT_BYTES];
    }

    @Override
    Answer ask(Schedule run) {
        while (errands.areDone()) {
            switch (phase++) {
                case 0 -> tell(run);
                case 1 -> judge(run);
                default -> {
                    phase = 0;
                    return conclude(run);
                }
            }
            run.noteProgress();
        }
        return Answer.NOT_YET;
    }

    @Override
    protected String awaited(Schedule run) {
        return errands.awaited();
    }

    private void tell(Schedule run) {
        write(call + run.operatorText(), calls[0]);
        for (int peer = 1; peer < calls.length; peer++) {
            errands.receive(peer, run.messageTag(), calls[peer]);
        }
        if (context.rank() != 0) {
            errands.send(0, run.messageTag(), calls[0]);
            errands.receive(0, run.messageTag(), verdict);
        }
    }

    private void judge(Schedule run) {
        if (context.rank() == 0) {
            write(firstDifference(), verdict);
            for (int peer = 1; peer < calls.length; peer++) {
                errands.send(peer, run.messageTag(), verdict);
            }
        }
    }

    private String firstDifference() {
        for (int peer = 1; peer < calls.length; peer++) {
            if (!Arrays.equals(calls[0], calls[peer])) {
                return "rank " + context.peer(0) + " called " + read(calls[0]) + ", but rank " + context.peer(peer)
                        + " called " + read(calls[peer]);
            }
        }
        return "";
    }

    private Answer conclude(Schedule run) {
        String difference = read(verdict);
        if (difference.isEmpty()) {
            return Answer.YES;
        }
        run.report(ErrorClass.NOT_SAME.error("the ranks disagree on a collective: %s", difference));
        return Answer.NO;
    }

    private static void write(String text, byte[] into) {
        System.arraycopy(Arrays.copyOf(text.getBytes(StandardCharsets.UTF_8), TEXT_BYTES), 0, into, 0, TEXT_BYTES);
    }

    private static String read(byte[] text) {
        return new String(text, StandardCharsets.UTF_8).trim();
    }
}
