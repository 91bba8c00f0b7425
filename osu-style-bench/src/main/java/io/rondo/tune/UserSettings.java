package io.rondo.tune;

import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.Origin.Source;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.TuningFile;
import io.rondo.inspect.GivenSetting;
import io.rondo.selection.SelectionSettings;
import io.rondo.transport.ucx.UcxSettings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What becomes of the settings that the tuner was started with. */
final class UserSettings {
    private final List<GivenSetting> choices;

    UserSettings(Settings settings) {
        this.choices = GivenSetting.madeIn(settings);
    }

    List<String> warnings() {
        return choices.stream()
                .filter(choice -> isTuned(choice.setting()))
                .map(choice -> choice
                        + (isFromFile(choice)
                                ? " is ignored while tuning"
                                : " is ignored while tuning, but will override the file for as long as it is set"))
                .toList();
    }

    /** Those of the kinds that are tuned, as far as they count, as the entries of a tuning file. */
    Map<String, String> inForce() {
        return choices.stream()
                .filter(choice -> isTuned(choice.setting()) && choice.overriddenBy() == null)
                .collect(Collectors.toMap(
                        choice -> choice.setting().key(),
                        choice -> choice.given().text()));
    }

    /** The tuning file's other entries, for the new file: they were in force, so the results hold only with them. */
    Map<String, String> entriesToCopy() {
        Map<String, String> entries = new TreeMap<>();
        notTuned()
                .filter(UserSettings::isFromFile)
                .forEach(choice ->
                        entries.put(choice.setting().key(), choice.given().text()));
        return entries;
    }

    /** The same for variables and properties, which the new file only mentions. */
    Stream<String> remarks() {
        return notTuned().filter(choice -> !isFromFile(choice)).map(choice -> "measured with " + choice);
    }

    private Stream<GivenSetting> notTuned() {
        return choices.stream()
                .filter(choice -> !isTuned(choice.setting())
                        && choice.overriddenBy() == null
                        && !choice.setting().equals(TuningFile.NAME));
    }

    private static boolean isFromFile(GivenSetting choice) {
        return choice.given().origin().source() == Source.TUNING_FILE;
    }

    private static boolean isTuned(Setting<?> setting) {
        return (SelectionSettings.all().contains(setting) && !setting.equals(SelectionSettings.BUFFERED_BELOW))
                || List.of(UcxSettings.GDR_READ, UcxSettings.GDR_WRITE).contains(setting)
                || Catalogue.kinds().stream()
                        .map(CollectiveSettings::algorithmFor)
                        .anyMatch(setting::equals);
    }
}
