package io.rondo.tune;

import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.Origin.Source;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.TuningFile;
import io.rondo.diagnostics.Release;
import io.rondo.inspect.Choice;
import io.rondo.selection.SelectionSettings;
import io.rondo.transport.Roster;
import io.rondo.transport.ucx.UcxSettings;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The text of a tuning file, and what becomes of the settings that the tuner was started with. */
final class Draft {
    private final List<Choice> choices;
    private final Roster roster;

    Draft(Settings settings, Roster roster) {
        this.choices = Choice.madeIn(settings);
        this.roster = roster;
    }

    List<String> warnings() {
        return choices.stream()
                .filter(choice -> isTuned(choice.setting()))
                .map(choice -> choice
                        + (isFromFile(choice)
                                ? " is ignored while tuning, and is not copied to the new file"
                                : " is ignored while tuning, but will override the file for as long as it is set"))
                .toList();
    }

    /** Those that count, as the entries of a tuning file. */
    Map<String, String> inForce() {
        return choices.stream()
                .filter(choice -> isTuned(choice.setting()) && choice.overriddenBy() == null)
                .collect(Collectors.toMap(
                        choice -> choice.setting().key(),
                        choice -> choice.given().text()));
    }

    String text(Effort effort, Pattern pattern, List<Finding> findings) {
        List<String> lines = new ArrayList<>();
        lines.add(comment("Written by rondo tune%s%s of Rondo %s on %s."
                .formatted(
                        effort == Effort.QUICK ? " --quick" : "",
                        pattern == Pattern.BOTH ? "" : " --workload " + pattern,
                        Release.VERSION,
                        LocalDate.now(ZoneId.systemDefault()))));
        lines.add(comment("Measured on %s with %d ranks on %d node(s), under Java %s."
                .formatted(roster.hostName(0), roster.size(), roster.nodeCount(), Runtime.version())));
        lines.add(TuningFile.VERSION_LINE);
        lines.addAll(otherSettings());
        for (Finding finding : findings) {
            lines.add("");
            lines.add(comment(finding.title()));
            finding.evidence().forEach(line -> lines.add(comment("  " + line)));
            lines.addAll(finding.assignments());
        }
        return lines.stream().collect(Collectors.joining("\n", "", "\n"));
    }

    /** They were in force during the measurements, so the results hold only with them. */
    private List<String> otherSettings() {
        return choices.stream()
                .filter(choice -> !isTuned(choice.setting())
                        && choice.overriddenBy() == null
                        && !choice.setting().equals(TuningFile.NAME))
                .map(choice -> isFromFile(choice)
                        ? choice.setting().key() + " = " + choice.given().text()
                        : comment("Measured with " + choice))
                .toList();
    }

    private static String comment(String text) {
        return "# " + text.replaceAll("\\R", " ");
    }

    private static boolean isFromFile(Choice choice) {
        return choice.given().origin().source() == Source.TUNING_FILE;
    }

    private static boolean isTuned(Setting<?> setting) {
        return SelectionSettings.ALL.contains(setting)
                || List.of(UcxSettings.GDR_READ, UcxSettings.GDR_WRITE).contains(setting)
                || Catalogue.kinds().stream()
                        .map(CollectiveSettings::algorithmFor)
                        .anyMatch(setting::equals);
    }
}
