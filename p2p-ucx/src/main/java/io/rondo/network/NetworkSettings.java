package io.rondo.network;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import io.rondo.transport.TransportKind;
import java.util.List;

/** The settings that choose among transports. */
public final class NetworkSettings {
    public static final Setting<List<TransportKind>> TRANSPORTS = new Setting<>(
            "transports",
            Syntax.listOf(TransportKind.class),
            "shm,cuda_ipc,ucx",
            "The transports that may be used. Messages to self always work.");

    public static final List<Setting<?>> ALL = List.of(TRANSPORTS);

    private NetworkSettings() {}
}
