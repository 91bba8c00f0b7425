package io.rondo.transport.ucx;

import java.util.List;

/** Which connections two ranks need between them. */
enum ConnectionPolicy {
    /** One carries everything. */
    SINGLE,

    /**
     * Each rank that sends tagged messages opens one more for them. On a shared socket, the request for one rank's data
     * would queue behind all of the other's data, and the two halves of an exchange would run one after the other.
     */
    TCP,

    /**
     * As {@link #TCP}, and the first connection is replaced. Old UCX pairs the rails of two hosts in whatever order their
     * kernels list them. If the orders differ and both ranks connect at once, it keeps one socket of each pair, and all
     * that it keeps run over the same rail. So ranks connect again by turns: the lower at once, and the higher when it has
     * heard from the lower. Frames are numbered, so it does not matter which connection each takes.
     */
    TCP_BY_TURNS;

    /** The fault shows in 1.13 and not in 1.22. Where between them it ends is a guess, which costs sockets or speed. */
    private static final Runtime.Version TRUSTED_WITH_TCP_RAILS = Runtime.Version.parse("1.16");

    static ConnectionPolicy of(UcxContext context) {
        List<String> resources = context.resources();
        List<String> tcp = resources.stream()
                .filter(resource -> resource.startsWith("tcp/"))
                .toList();
        // The second connection belongs to a worker that shares the first one's event descriptor.
        if (tcp.isEmpty() || UcxContext.hasRdma(resources) || !context.wakesUp()) {
            return SINGLE;
        }
        long rails = tcp.stream().filter(resource -> !resource.equals("tcp/lo")).count();
        return rails > 1 && !UcxContext.isAtLeast(TRUSTED_WITH_TCP_RAILS) ? TCP_BY_TURNS : TCP;
    }
}
