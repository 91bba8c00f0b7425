package io.rondo.progress;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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

    public static final Setting<Duration> STALL_TIMEOUT = new Setting<>(
            "stall.timeout",
            new Syntax<>(
                    "seconds, such as 30 or 0.5, or a time such as 500ms, 30s or 10m; 0 for never",
                    ProgressSettings::time),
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

    private static Duration time(String text) {
        Matcher time = Pattern.compile("([0-9]+(?:\\.[0-9]+)?) *(ms|s|m|h|)").matcher(text.toLowerCase(Locale.ROOT));
        if (!time.matches()) {
            throw new IllegalArgumentException();
        }
        double unit = switch (time.group(2)) {
            case "ms" -> 1e6;
            case "m" -> 60e9;
            case "h" -> 3600e9;
            default -> 1e9;
        };
        return Duration.ofNanos((long) (Double.parseDouble(time.group(1)) * unit));
    }
}
