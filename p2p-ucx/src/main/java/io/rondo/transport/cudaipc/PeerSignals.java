package io.rondo.transport.cudaipc;

import io.rondo.cuda.Signals;
import io.rondo.os.FileHandle;
import java.util.HashMap;
import java.util.Map;

/** The signals of the node's GPUs, each opened on first use. */
final class PeerSignals {
    private final Map<FileHandle, Signals> opened = new HashMap<>();

    Signals of(FileHandle handle) {
        return opened.computeIfAbsent(handle, Signals::open);
    }

    /** Whether its owner's earlier work has finished with the memory of a key. */
    boolean isReady(Key key) {
        return key.gate() == 0 || of(key.signals()).isOpen(key.gate());
    }

    void close() {
        opened.values().forEach(Signals::close);
    }
}
