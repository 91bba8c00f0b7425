package io.rondo.tune;

import io.rondo.config.Settings;
import io.rondo.config.TuningFile;
import io.rondo.diagnostics.RondoException;
import io.rondo.report.TextFile;
import io.rondo.runtime.AllSettings;
import io.rondo.usage.CommandException;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes the text of a tuning file: a new one, or an existing one in which some results are replaced. */
final class TuningFileWriter {
    private static final String EVIDENCE = "#   ";

    private final List<String> earlierLines;
    private final Map<String, Settings.Value> earlier;

    private TuningFileWriter(List<String> earlierLines, Map<String, Settings.Value> earlier) {
        this.earlierLines = earlierLines;
        this.earlier = earlier;
    }

    static TuningFileWriter fresh() {
        return new TuningFileWriter(List.of(TuningFile.VERSION_LINE), Map.of());
    }

    /** Keeps all of the file that is not measured again, with its comments. */
    static TuningFileWriter updating(String file) {
        if (!new File(file).isFile() || new File(file).length() == 0) {
            return fresh();
        }
        try {
            return new TuningFileWriter(TextFile.read(file).lines().toList(), TuningFile.read(file, AllSettings.all()));
        } catch (RondoException e) {
            throw new CommandException("cannot keep the other results of " + file + ": " + e.getMessage());
        }
    }

    /**
     * Appends the results.
     *
     * @param conditions when, where and how they were measured
     * @param inForce other settings that held meanwhile, by key
     */
    String text(List<SweepResult> results, List<String> conditions, Map<String, String> inForce) {
        List<SweepResult> measured =
                results.stream().filter(SweepResult::isMeasured).toList();
        List<String> lines = linesToKeep(measured);
        inForce.forEach((key, value) -> {
            if (!earlier.containsKey(key)) {
                lines.add(key + " = " + value);
            }
        });
        Map<String, String> values = new HashMap<>();
        earlier.forEach((key, value) -> values.put(key, value.text()));
        for (int index = 0; index < measured.size(); index++) {
            SweepResult result = measured.get(index);
            List<SweepResult> later = measured.subList(index + 1, measured.size());
            lines.add("");
            lines.add("# " + result.sweep().title());
            conditions.forEach(line -> lines.add(EVIDENCE + line.replaceAll("\\R", " ")));
            result.evidence().forEach(line -> lines.add(EVIDENCE + line));
            for (String key : result.sweep().keys()) {
                String value =
                        result.sweep().merge(key, result.entries().getOrDefault(key, ""), values.getOrDefault(key, ""));
                values.put(key, value);
                // The rules for the host and those for devices are one entry, which follows the last of their sweeps.
                if (later.stream().noneMatch(other -> other.sweep().keys().contains(key))) {
                    addEntry(lines, key, value);
                }
            }
        }
        return (String.join("\n", lines) + "\n").replaceAll("\n{3,}", "\n\n");
    }

    private void addEntry(List<String> lines, String key, String value) {
        if (!value.isEmpty()) {
            lines.add(key + " = " + value);
        } else if (earlier.keySet().stream().anyMatch(wider -> key.startsWith(wider + "."))) {
            // The default was best, and the file's wider form of the setting would otherwise take its place.
            lines.add(key + " = auto");
        }
    }

    /** All but the entries of the measured sweeps, and their titles with the evidence under them. */
    private List<String> linesToKeep(List<SweepResult> measured) {
        Set<String> titles =
                measured.stream().map(result -> "# " + result.sweep().title()).collect(Collectors.toSet());
        Set<String> keys = measured.stream()
                .flatMap(result -> result.sweep().keys().stream())
                .map(TuningFileWriter::letters)
                .collect(Collectors.toSet());
        List<String> kept = new ArrayList<>();
        boolean inEvidence = false;
        boolean continued = false;
        boolean dropped = false;
        for (String line : earlierLines) {
            inEvidence = titles.contains(line) || (inEvidence && line.startsWith(EVIDENCE));
            if (!continued) {
                dropped = inEvidence || keys.contains(letters(line.replaceFirst("[=:#!].*", "")));
            }
            continued = line.replaceFirst("(^\\h*[#!]|\\h#).*", "").strip().endsWith("\\");
            if (!dropped) {
                kept.add(line);
            }
        }
        return kept;
    }

    /** What all spellings of a setting's name have in common. */
    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "").replaceFirst("^(export)?(rondo)?", "");
    }
}
