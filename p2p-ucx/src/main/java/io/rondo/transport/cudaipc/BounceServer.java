package io.rondo.transport.cudaipc;

import io.rondo.cuda.CopyStream;
import io.rondo.cuda.GpuContext;
import io.rondo.os.FileHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs the pieces that other ranks post on their {@link BounceBuffer}s for memory that this rank has exposed. They are launched
 * in the poll that finds them, and the client then follows the GPU directly.
 */
final class BounceServer {
    private final NodePeers members;
    private final LongFunction<GpuContext> gpuOfContext;
    private final @Nullable BounceBuffer[] bounces;
    private final Map<Use, Pinned> pinned = new HashMap<>();

    private record Use(int client, GpuContext gpu) {}

    /** CUDA pins an address once only, so each context gets a mapping of its own, which its kernels reach here. */
    private record Pinned(BounceBuffer mapping, long onDevice) {}

    BounceServer(NodePeers members, LongFunction<GpuContext> gpuOfContext) {
        this.members = members;
        this.gpuOfContext = gpuOfContext;
        this.bounces = new BounceBuffer[members.size()];
    }

    boolean poll() {
        long callers = members.own().takeCallers(NodePeer.Errand.BOUNCE);
        for (int client = 0; callers != 0 && client < bounces.length; client++) {
            BounceBuffer bounce = (callers & NodePeer.bit(client)) == 0 ? null : bounceOf(client);
            if (bounce != null) {
                serve(client, bounce);
            }
        }
        return callers != 0;
    }

    void close() {
        pinned.forEach((use, memory) -> {
            use.gpu().unpin(memory.mapping().memory());
            memory.mapping().close();
        });
        for (BounceBuffer bounce : bounces) {
            if (bounce != null) {
                bounce.close();
            }
        }
    }

    private void serve(int client, BounceBuffer bounce) {
        long posted = bounce.postedFor(members.ownIndex());
        for (long piece = bounce.launched(); piece < posted; ) {
            piece = launch(client, bounce, piece, posted);
            bounce.setLaunched(piece);
            members.get(client).ring();
        }
    }

    /** Launches pieces for as long as they lie in one context, and returns the first that it has not. */
    private long launch(int client, BounceBuffer bounce, long first, long posted) {
        GpuContext gpu = gpuOfContext.apply(bounce.context(first));
        CopyStream copyStream = gpu.copyStream();
        long start = pinned.computeIfAbsent(new Use(client, gpu), use -> pin(bounce.handle(), gpu))
                .onDevice();
        long piece = first;
        for (; piece < posted && bounce.context(piece) == gpu.context(); piece++) {
            long device = bounce.address(piece);
            long slot = start + BounceBuffer.dataOf(piece, device);
            boolean toDevice = bounce.goesToDevice(piece);
            copyStream.copy(toDevice ? slot : device, toDevice ? device : slot, bounce.bytes(piece));
            bounce.setTicket(piece, copyStream.ticket());
        }
        copyStream.flush();
        return piece;
    }

    private static Pinned pin(FileHandle handle, GpuContext gpu) {
        BounceBuffer mapping = BounceBuffer.open(handle);
        return new Pinned(mapping, gpu.pin(mapping.memory()));
    }

    private @Nullable BounceBuffer bounceOf(int client) {
        FileHandle handle = bounces[client] == null ? members.get(client).bounce() : null;
        if (handle != null) {
            bounces[client] = BounceBuffer.open(handle);
        }
        return bounces[client];
    }
}
