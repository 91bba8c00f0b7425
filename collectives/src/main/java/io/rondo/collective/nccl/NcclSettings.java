package io.rondo.collective.nccl;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.List;

/** The settings of the {@code nccl} algorithm. NCCL's own variables, such as {@code NCCL_IB_HCA}, apply beside them. */
public final class NcclSettings {
    public static final Setting<Boolean> ENABLED = new Setting<>(
            "nccl",
            Syntax.FLAG,
            "1",
            "Whether collectives on device buffers may use NCCL. By default they do between nodes, if it is installed"
                    + " and every rank has a GPU of its own.");

    static final Setting<String> LIBRARY = new Setting<>(
            "nccl.library",
            Syntax.TEXT,
            "libnccl.so.2",
            "The NCCL library to load, version 2.13 or later: a path, or a name that the dynamic loader can find.");

    public static final List<Setting<?>> ALL = List.of(ENABLED, LIBRARY);

    private NcclSettings() {}
}
