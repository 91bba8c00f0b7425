package io.rondo.transport.cudaipc;

import io.rondo.cuda.Gpu;
import io.rondo.cuda.Lane;
import io.rondo.os.FileHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs the pieces that other ranks post on their {@link Bounce}s for memory that this rank has exposed. They are launched
 * in the poll that finds them, and the client then follows the GPU directly.
 */
final class BounceServer {
    private final Members members;
    private final LongFunction<Gpu> gpuOfContext;
    private final @Nullable Bounce[] bounces;
    private final Map<Use, Pinned> pinned = new HashMap<>();

    private record Use(int client, Gpu gpu) {}

    /** CUDA pins an address once only, so each context gets a mapping of its own, which its kernels reach here. */
    private record Pinned(Bounce mapping, long onDevice) {}

    BounceServer(Members members, LongFunction<Gpu> gpuOfContext) {
        this.members = members;
        this.gpuOfContext = gpuOfContext;
        this.bounces = new Bounce[members.size()];
    }

    boolean poll() {
        long callers = members.own().takeCallers(Member.Errand.BOUNCE);
        for (int client = 0; callers != 0 && client < bounces.length; client++) {
            Bounce bounce = (callers & Member.bit(client)) == 0 ? null : bounceOf(client);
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
        for (Bounce bounce : bounces) {
            if (bounce != null) {
                bounce.close();
            }
        }
    }

    private void serve(int client, Bounce bounce) {
        long posted = bounce.postedFor(members.ownIndex());
        for (long piece = bounce.launched(); piece < posted; ) {
            piece = launch(client, bounce, piece, posted);
            bounce.setLaunched(piece);
            members.get(client).ring();
        }
    }

    /** Launches pieces for as long as they lie in one context, and returns the first that it has not. */
    private long launch(int client, Bounce bounce, long first, long posted) {
        Gpu gpu = gpuOfContext.apply(bounce.context(first));
        Lane lane = gpu.lane();
        long start = pinned.computeIfAbsent(new Use(client, gpu), use -> pin(bounce.handle(), gpu))
                .onDevice();
        long piece = first;
        for (; piece < posted && bounce.context(piece) == gpu.context(); piece++) {
            long device = bounce.address(piece);
            long slot = start + Bounce.dataOf(piece, device);
            boolean toDevice = bounce.goesToDevice(piece);
            lane.copy(toDevice ? slot : device, toDevice ? device : slot, bounce.bytes(piece));
            bounce.setTicket(piece, lane.ticket());
        }
        lane.flush();
        return piece;
    }

    private static Pinned pin(FileHandle handle, Gpu gpu) {
        Bounce mapping = Bounce.open(handle);
        return new Pinned(mapping, gpu.pin(mapping.memory()));
    }

    private @Nullable Bounce bounceOf(int client) {
        FileHandle handle = bounces[client] == null ? members.get(client).bounce() : null;
        if (handle != null) {
            bounces[client] = Bounce.open(handle);
        }
        return bounces[client];
    }
}
