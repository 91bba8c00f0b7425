package io.rondo.protocol;

import io.rondo.config.ByteSize;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.Syntax;
import java.util.List;
import java.util.Optional;

/** The settings of messages, other than those that select a protocol. */
public final class MessageSettings {
    static final Setting<Optional<Long>> EAGER_LIMIT = new Setting<>(
            "eager.limit",
            Syntax.bytes(0, ByteSize.INFINITE).orAuto(),
            "auto",
            "Memory that a rank spends on messages that have no receive yet, before it makes their senders wait. "
                    + "By default a quarter of the largest heap, and at most 256m.");

    public static final Setting<Boolean> IMMEDIATE = new Setting<>(
            "immediate",
            Syntax.FLAG,
            "1",
            "Whether small contiguous messages and collectives take their short path, of one native call.");

    public static final List<Setting<?>> ALL = List.of(EAGER_LIMIT, IMMEDIATE);

    private MessageSettings() {}

    static long eagerLimit(Settings settings) {
        return settings.get(EAGER_LIMIT)
                .orElse(Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4));
    }
}
