package io.rondo.progress;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The settings of waiting. */
public final class ProgressSettings {
    static final Setting<Optional<Integer>> SPIN = new Setting<>(
            "wait.spin",
            Syntax.integer(0, Integer.MAX_VALUE).orAuto(),
            "auto",
            "Microseconds that a waiting rank spins before it offers its core to others. "
                    + "By default 100, and 0 on a node with more ranks than cores.");

    static final Setting<Integer> YIELD = new Setting<>(
            "wait.yield",
            Syntax.integer(0, Integer.MAX_VALUE),
            "2000",
            "Microseconds that a waiting rank then keeps polling, while offering its core, before it sleeps.");

    /** In nanoseconds. */
    public static final Setting<Long> STALL_TIMEOUT = new Setting<>(
            "stall.timeout",
            new Syntax<>("seconds, such as 30 or 0.5, or a time such as 500ms, 30s or 10m; 0 for never") {
                @Override
                public Long parse(String text) {
                    String time = text.toLowerCase(Locale.ROOT);
                    int end = 0;
                    while (end < time.length() && "0123456789.".indexOf(time.charAt(end)) >= 0) {
                        end++;
                    }
                    double unit = switch (time.substring(end).strip()) {
                        case "ms" -> 1e6;
                        case "s", "" -> 1e9;
                        case "m" -> 60e9;
                        case "h" -> 3600e9;
                        default -> throw new IllegalArgumentException();
                    };
                    return (long) (Double.parseDouble(time.substring(0, end)) * unit);
                }
            },
            "300",
            "Seconds that a rank waits with nothing happening before it reports what it waits for; 0 for never.");

    public static final Setting<Boolean> STALL_ABORT =
            new Setting<>("stall.abort", Syntax.FLAG, "0", "Whether that report also ends the job.");

    public static final Setting<Boolean> THREAD = new Setting<>(
            "progress.thread",
            Syntax.FLAG,
            "1",
            "Whether a background thread advances pending operations while the program is outside the library.");

    public static final List<Setting<?>> ALL = List.of(THREAD, SPIN, YIELD, STALL_TIMEOUT, STALL_ABORT);

    private ProgressSettings() {}
}
