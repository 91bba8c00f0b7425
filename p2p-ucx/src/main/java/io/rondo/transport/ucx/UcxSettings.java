package io.rondo.transport.ucx;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.List;
import java.util.Optional;

/** The settings of the UCX transport. UCX's own variables, such as {@code UCX_NET_DEVICES}, apply beside them. */
public final class UcxSettings {
    static final Setting<String> LIBRARY = new Setting<>(
            "ucx.library",
            Syntax.TEXT,
            "libucp.so.0",
            "The UCX library to load, version 1.13 or later: a path, or a name that the dynamic loader can find.");

    public static final Setting<Optional<Boolean>> GDR_READ = new Setting<>(
            "gdr.read",
            Syntax.FLAG.orAuto(),
            "auto",
            "Whether UCX reads a send buffer on a GPU itself; if not, it is staged through pinned memory."
                    + " With auto, it does if it has CUDA support and reaches the peer by an RDMA adapter that can reach GPU memory.");

    public static final Setting<Optional<Boolean>> GDR_WRITE = new Setting<>(
            "gdr.write",
            Syntax.FLAG.orAuto(),
            "auto",
            "Whether UCX writes a receive buffer on a GPU itself; if not, it is staged through pinned memory."
                    + " With auto, it does if it has CUDA support and reaches the peer by an RDMA adapter that can reach GPU memory.");

    static final Setting<Optional<Long>> REGISTRATION_CACHE = new Setting<>(
            "ucx.registration.cache",
            Syntax.bytes(0, Long.MAX_VALUE).orAuto(),
            "auto",
            "How much of the program's memory may stay registered with UCX between messages; 0 for none."
                    + " By default 16g, and with an RDMA adapter at most half of ulimit -l.");

    static final Setting<Optional<Boolean>> WAKEUP = new Setting<>(
            "ucx.wakeup",
            Syntax.FLAG.orAuto(),
            "auto",
            "Whether UCX wakes a sleeping rank, which rules out adapters that have no events; if not, the rank takes"
                    + " short naps. With auto, it does unless the host has such an adapter, as AWS EFA is.");

    public static final List<Setting<?>> ALL = List.of(LIBRARY, REGISTRATION_CACHE, WAKEUP, GDR_READ, GDR_WRITE);

    private UcxSettings() {}
}
