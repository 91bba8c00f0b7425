package io.rondo.rma;

import io.rondo.rma.Condition.Awaited;
import io.rondo.transport.Pollable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@link WindowLink}s of one window. It is a task of the progress engine only while one of them has work, so that an idle
 * window costs other messages nothing.
 */
final class WindowLinks implements Pollable {
    /** To this rank's own memory, for the accumulates that it serves. */
    final DirectPath own;

    /** Whether an accumulate to an array or to device memory is under way. The next must wait for it. */
    boolean accumulating;

    private final Window window;
    private final List<WindowLink> all = new ArrayList<>();
    private final List<WindowLink> busy = new ArrayList<>();
    private @Nullable Runnable whenClosed;

    WindowLinks(Window window, DirectPath own) {
        this.window = window;
        this.own = own;
    }

    WindowLink of(Target peer) {
        if (peer.link == null) {
            peer.link = new WindowLink(window, peer);
            all.add(peer.link);
        }
        return peer.link;
    }

    boolean isUnused() {
        return all.isEmpty();
    }

    /** Has a link polled until it is idle. */
    void wake(WindowLink link) {
        if (!link.awake) {
            link.awake = true;
            if (busy.isEmpty() && whenClosed == null) {
                window.p2p.progress.add(this);
            }
            busy.add(link);
        }
    }

    /** Asks all targets before it waits for any. Links may be added meanwhile. */
    void flushAll(boolean remote, String call) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).client.beginFlush(remote);
        }
        for (int i = 0; i < all.size(); i++) {
            all.get(i).client.flush(remote, call);
        }
    }

    /** Waits for the accesses that this rank has begun to serve in a buffer. Links may be added meanwhile. */
    void awaitAccessesTo(Attachments.Attached region) {
        for (int i = 0; i < all.size(); i++) {
            WindowLink link = all.get(i);
            if (link.server.isAccessing(region)) {
                new Condition(window, link.peer, Awaited.SERVED, () -> !link.server.isAccessing(region))
                        .settle(true, "detach");
            }
        }
    }

    /** Makes the next flush wait for every peer that we have talked to, so that nothing is on its way after that. */
    void expectAnswers() {
        all.forEach(link -> link.client.unconfirmed = true);
    }

    /** Once all ranks have flushed: finishes what this rank has served, and then runs an action, inside a poll. */
    void close(Runnable action) {
        whenClosed = action;
        if (busy.isEmpty()) {
            window.p2p.progress.add(this);
        }
    }

    /** A send may poll the transports, and so wake further links. */
    @Override
    public boolean poll() {
        boolean worked = false;
        for (int i = 0; i < busy.size(); i++) {
            worked |= busy.get(i).poll();
        }
        int kept = 0;
        for (int i = 0; i < busy.size(); i++) {
            WindowLink link = busy.get(i);
            link.awake = !link.isIdle();
            if (link.awake) {
                busy.set(kept++, link);
            }
        }
        while (busy.size() > kept) {
            busy.remove(busy.size() - 1);
            worked = true;
        }
        if (kept == 0) {
            window.p2p.progress.remove(this);
        }
        if (kept == 0 && whenClosed != null) {
            own.close();
            whenClosed.run();
            return true;
        }
        return worked;
    }
}
