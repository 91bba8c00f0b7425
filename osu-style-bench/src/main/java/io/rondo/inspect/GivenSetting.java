package io.rondo.inspect;

import io.rondo.config.Origin;
import io.rondo.config.Origin.Source;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.runtime.AllSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value that the user gave a setting.
 *
 * @param overriddenBy the stronger place that keeps it from counting, if any
 */
public record GivenSetting(
        Setting<?> setting, Settings.Value given, @Nullable Origin overriddenBy) {
    /** The values in force that are not defaults, and the entries of the tuning file that lose to them. */
    public static List<GivenSetting> madeIn(Settings settings) {
        List<GivenSetting> choices = new ArrayList<>();
        for (Setting<?> setting : AllSettings.all()) {
            Stream.concat(
                            Stream.of(settings.given(setting)),
                            Stream.ofNullable(settings.tuning().get(setting.key())))
                    .distinct()
                    .filter(given -> given.origin().source() != Source.DEFAULT)
                    .forEach(
                            given -> choices.add(new GivenSetting(setting, given, stronger(settings, setting, given))));
        }
        return choices;
    }

    /** A section of a report that lists them. */
    static List<String> section(Settings settings) {
        List<GivenSetting> choices = madeIn(settings);
        List<String> lines = new ArrayList<>(List.of("Settings"));
        for (GivenSetting choice : choices) {
            lines.add("  " + choice + (choice.overriddenBy == null ? "" : ", overridden by " + choice.overriddenBy));
        }
        lines.add(choices.isEmpty() ? "  all are at their defaults" : "  all others are at their defaults");
        return lines;
    }

    /** As the user wrote it. */
    @Override
    public String toString() {
        return given.origin().source() == Source.TUNING_FILE
                ? "%s = %s (%s)".formatted(setting.key(), given.text(), given.origin())
                : given.origin() + "=" + given.text();
    }

    private static @Nullable Origin stronger(Settings settings, Setting<?> setting, Settings.Value given) {
        return AllSettings.all().stream()
                .filter(other -> other.equals(setting) || SettingsPage.isNarrowForm(setting, other))
                .map(other -> settings.given(other).origin())
                .filter(origin -> origin.overrides(given.origin()))
                .findFirst()
                .orElse(null);
    }
}
