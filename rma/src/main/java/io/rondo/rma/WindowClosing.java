package io.rondo.rma;

import io.rondo.collective.CommCollectives;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.progress.Operation;
import io.rondo.protocol.CloseWait;
import io.rondo.rma.Condition.Awaited;

/**
 * Ends a window with its other ranks. They meet on a communicator that serves nothing else, since a rank that an exception has
 * brought here must not pass for one in a fence. Such a rank may leave early; see {@link CloseWait}. Its window then goes on
 * serving until all have come.
 */
final class WindowClosing {
    private final Window window;
    private final CommCollectives collectives;
    private final CloseWait wait;
    private boolean released;

    WindowClosing(Window window, CommCollectives collectives) {
        this.window = window;
        this.collectives = collectives;
        wait = new CloseWait(window.p2p, window.context, (rank, message) -> window.windows.send(window, rank, message));
    }

    void onMessage(int rank, CloseWait.Message message) {
        wait.onMessage(rank, message, false);
    }

    /** Runs {@code release} once no rank uses the window. If a rank fails, that is never known, and it is left to Finalize. */
    void run(String call, Runnable release) {
        window.links.expectAnswers();
        window.flushAll(true, call);
        Operation meeting = collectives.start(new CollectiveArguments().set(CollectiveKind.BARRIER, 0, null, null));
        window.finish(
                wait.begin(meeting, () -> {
                    if (meeting.error() == null) {
                        window.links.close(() -> {
                            released = true;
                            release.run();
                        });
                    }
                }),
                call);
        if (wait.leftFor() < 0) {
            new Condition(window, window.self, Awaited.SERVED, () -> released).settle(true, call);
        } else {
            window.windows.notices.say(call + " on a window returns early, since its " + window.targets[wait.leftFor()]
                    + " has not called it and is waiting for this rank");
        }
    }
}
