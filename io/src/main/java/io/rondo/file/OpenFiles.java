package io.rondo.file;

import io.rondo.collective.Collectives;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.protocol.ActiveMessageId;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.FrameHandler;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The files of one rank. It exists from the first that is opened, and is used with the rank's lock held. */
public final class OpenFiles implements FrameHandler {
    final PointToPoint p2p;
    final Collectives collectives;
    final Notices notices;

    /** By the id of the file's context. */
    final Map<Integer, OpenFile> byId = new HashMap<>();

    /** The operations that are not done. */
    final Set<FileOperation> active = new HashSet<>();

    /** For nonblocking calls. A file keeps two of them busy at most. */
    final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(null, work, "rondo-io", 0, false);
        thread.setDaemon(true);
        return thread;
    });

    public OpenFiles(PointToPoint p2p, Collectives collectives, Notices notices) {
        this.p2p = p2p;
        this.collectives = collectives;
        this.notices = notices;
        p2p.register(ActiveMessageId.FILE, this);
    }

    /** Waits for all calls that are under way, so that no write is lost with the process. */
    public void drain(String call) {
        List.copyOf(active).forEach(operation -> p2p.progress.await(operation, call));
    }

    /** Closes the files that the program has left open, once no rank uses them. */
    public void close() {
        threads.shutdown();
        for (OpenFile file : List.copyOf(byId.values())) {
            file.forget();
            try {
                file.release();
            } catch (RondoException e) {
                notices.say("file \"" + file.name + "\" was still open at Finalize: " + e.getMessage());
            }
        }
    }

    /** Takes a {@link FileMessage}. One for a file that has been closed finds nobody. */
    @Override
    public void onFrame(int peer, Memory frame) {
        byte[] bytes = new byte[(int) frame.size()];
        frame.getBytes(0, bytes);
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        OpenFile file = byId.get(fields.getInt());
        if (file != null) {
            file.onMessage(new FileMessage(fields));
        }
    }
}
