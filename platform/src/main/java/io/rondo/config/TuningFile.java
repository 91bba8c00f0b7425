package io.rondo.config;

import io.rondo.config.Origin.Source;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads settings from lines of {@code name = value}. The syntax is that of a properties file as people write one, but
 * {@link java.util.Properties} would forget the line numbers and accept any text at all.
 */
public final class TuningFile {
    public static final Setting<String> NAME = new Setting<>(
            "tuning.file",
            Syntax.TEXT,
            "",
            "A file of settings, written by rondo tune or by hand. Every rank reads it.");

    /** The line that a program puts first in a file that it writes. A file without one is of version 1. */
    public static final String VERSION_LINE = "version = 1";

    private static final int LARGEST = 1_000_000;

    private final Pattern entry = Pattern.compile("(?:export )?([A-Za-z][\\w.-]*) ?[=:](.*)");
    private final String file;
    private final Map<String, String> keysByVariable = new HashMap<>();
    private final Map<String, Settings.Value> entries = new HashMap<>();

    private TuningFile(String file, List<Setting<?>> known) {
        this.file = file;
        for (Setting<?> setting : known) {
            keysByVariable.put(setting.variable(), setting.key());
        }
    }

    /** A file's entries by key. A known setting may go by any of its names there. Values are not parsed yet. */
    public static Map<String, Settings.Value> read(String file, List<Setting<?>> known) {
        return new TuningFile(file, known).parse(textOf(file).lines().toList());
    }

    private static String textOf(String file) {
        try (InputStream in = new FileInputStream(file)) {
            byte[] bytes = new byte[LARGEST + 1];
            int length = in.readNBytes(bytes, 0, bytes.length);
            if (length > LARGEST) {
                throw ErrorClass.ARG.error("the tuning file %s is larger than 1 MB; is it the right file?", file);
            }
            boolean hasWideMark = (bytes[0] & 0xFE) == 0xFE;
            return new String(bytes, 0, length, hasWideMark ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new RondoException(ErrorClass.ARG, "cannot read the tuning file " + e.getMessage(), e);
        }
    }

    private Map<String, Settings.Value> parse(List<String> lines) {
        int next = 0;
        while (next < lines.size()) {
            Origin origin = new Origin(Source.TUNING_FILE, file + ":" + (next + 1));
            StringBuilder text = new StringBuilder(plain(lines.get(next++)));
            while (!text.isEmpty() && text.charAt(text.length() - 1) == '\\') {
                text.setCharAt(text.length() - 1, ' ');
                text.append(next < lines.size() ? plain(lines.get(next++)) : "");
            }
            if (!text.isEmpty()) {
                add(text.toString(), origin);
            }
        }
        entries.remove("version");
        return entries;
    }

    private void add(String line, Origin origin) {
        Matcher parts = entry.matcher(line);
        if (!parts.matches()) {
            throw ErrorClass.ARG.error("%s: expected name = value, but found \"%s\"", origin, excerpt(line));
        }
        String key = keyOf(parts.group(1));
        String value =
                parts.group(2).strip().replaceFirst("^([\"'])(.*)\\1$", "$2").strip();
        if (key.equals("version")) {
            checkVersion(value, origin);
        } else if (value.isEmpty()) {
            throw ErrorClass.ARG.error("%s: %s has no value", origin, key);
        }
        Settings.Value earlier = entries.putIfAbsent(key, new Settings.Value(value, origin));
        if (earlier != null && !earlier.text().equals(value)) {
            throw ErrorClass.ARG.error("%s: %s was already given another value at %s", origin, key, earlier.origin());
        }
    }

    private String keyOf(String name) {
        String variable = name.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_").replaceFirst("^(RONDO_)?", "RONDO_");
        return keysByVariable.getOrDefault(variable, name.toLowerCase(Locale.ROOT));
    }

    private static void checkVersion(String version, Origin origin) {
        if (!version.matches("[1-9][0-9]*")) {
            throw ErrorClass.ARG.error("%s: version is \"%s\"; expected 1", origin, excerpt(version));
        }
        if (!version.equals("1")) {
            throw ErrorClass.ARG.error(
                    "%s: the file has format version %s, and this Rondo reads version 1; upgrade, or run rondo tune again",
                    origin, excerpt(version));
        }
    }

    /** A line without its comment and byte order mark, and with one plain space for each run of any. */
    private static String plain(String line) {
        String spaced = line.replaceAll("[\\h\\uFEFF]+", " ").strip();
        return spaced.replaceFirst("(?s)(^[#!]| #).*", "");
    }

    /** The file may be anything, and the message goes to a terminal. */
    private static String excerpt(String text) {
        return (text.length() > 60 ? text.substring(0, 60) + "..." : text).replaceAll("\\p{C}", "?");
    }
}
