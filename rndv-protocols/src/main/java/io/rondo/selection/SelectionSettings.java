package io.rondo.selection;

import io.rondo.config.ByteSize;
import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The settings that change the protocol table. */
public final class SelectionSettings {
    static final NarrowSetting<Threshold> THRESHOLD = new NarrowSetting<>(new Setting<>(
            "rndv.thresh",
            Threshold.SYNTAX,
            "auto",
            "Bytes from which a message waits for its receive (rendezvous) instead of being sent at once (eager).",
            "UCX_RNDV_THRESH"));

    static final NarrowSetting<Optional<Schemes>> SCHEME = new NarrowSetting<>(new Setting<>(
            "rndv.scheme",
            Schemes.SYNTAX.orAuto(),
            "auto",
            "How a rendezvous moves its bytes. Buffers that a scheme cannot serve take the pipeline."));

    static final NarrowSetting<Optional<Long>> FRAGMENT = new NarrowSetting<>(new Setting<>(
            "fragment.size",
            Syntax.bytes(256, 16 << 20).orAuto(),
            "auto",
            "The most data in one frame of an eager or pipelined message, as far as the transport allows."));

    public static final Setting<Long> BUFFERED_BELOW = new Setting<>(
            "rndv.buffer.limit",
            Syntax.bytes(0, ByteSize.INFINITE),
            "256k",
            "A rendezvous message below this size is fetched by a receiver that has nothing else to do, even without a "
                    + "receive, so that ranks which all send first do not hang. It does not apply at a threshold of 0.");

    /** Those that a job may set without naming Rondo. */
    public static final List<Setting<?>> WITH_UCX_VARIABLE = List.of(THRESHOLD.general());

    private SelectionSettings() {}

    public static List<Setting<?>> all() {
        List<Setting<?>> all = new ArrayList<>(THRESHOLD.forms());
        all.addAll(SCHEME.forms());
        all.addAll(FRAGMENT.forms());
        all.add(BUFFERED_BELOW);
        return List.copyOf(all);
    }
}
