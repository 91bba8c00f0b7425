package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuFlags;
import io.rondo.os.FileHandle;
import java.util.HashMap;
import java.util.Map;

/** The signals of the node's GPUs, each opened on first use. */
final class PeerFlags {
    private final Map<FileHandle, GpuFlags> opened = new HashMap<>();

    GpuFlags of(FileHandle handle) {
        return opened.computeIfAbsent(handle, GpuFlags::open);
    }

    /** Whether its owner's earlier work has finished with the memory of a key. */
    boolean isReady(IpcKey key) {
        return key.gate() == 0 || of(key.signals()).isOpen(key.gate());
    }

    void close() {
        opened.values().forEach(GpuFlags::close);
    }
}
