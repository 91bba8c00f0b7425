package io.rondo.config;

import io.rondo.config.Origin.Source;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values that one rank was given. Looking one up parses it, so callers do that once, at start-up. */
public final class Settings {
    private final Map<String, String> properties;
    private final Map<String, String> environment;
    private final Map<String, String> ucxVariables;
    private final Map<String, Value> tuning;

    /** The text of a setting's value, and where it was written. */
    public record Value(String text, Origin origin) {}

    /**
     * Takes values from three places, strongest first.
     *
     * @param tuning the entries of the tuning file, by key
     */
    public Settings(Map<String, String> properties, Map<String, String> environment, Map<String, Value> tuning) {
        this.properties = withPrefix(properties, "rondo.", "RONDO_", "UCX_");
        this.environment = withPrefix(environment, "RONDO_");
        this.ucxVariables = withPrefix(environment, "UCX_", "ucx_");
        this.tuning = Map.copyOf(tuning);
    }

    /** The given environment variables and nothing else. */
    public static Settings of(Map<String, String> environment) {
        return new Settings(Map.of(), environment, Map.of());
    }

    /** This process's system properties and environment. */
    public static Settings ofProcess() {
        Map<String, String> properties = new HashMap<>();
        for (String name : System.getProperties().stringPropertyNames()) {
            properties.put(name, System.getProperty(name, ""));
        }
        return new Settings(properties, System.getenv(), Map.of());
    }

    /** These settings over the entries of a tuning file. */
    public Settings withTuning(Map<String, Value> entries) {
        Map<String, String> variables = new HashMap<>(environment);
        variables.putAll(ucxVariables);
        return new Settings(properties, variables, entries);
    }

    /** The entries of the tuning file by key, whether or not they are in force. */
    public Map<String, Value> tuning() {
        return tuning;
    }

    /** Whether anything was given under one of our own names. Most jobs have nothing, and can skip work. */
    public boolean hasOwn() {
        return !properties.isEmpty() || !environment.isEmpty() || !tuning.isEmpty();
    }

    /** The value in force. A malformed one is an error that says where it stands and what is accepted. */
    public <T> T get(Setting<T> setting) {
        Value given = given(setting);
        try {
            return setting.syntax().parse(given.text());
        } catch (IllegalArgumentException e) {
            String place = given.origin().source() == Source.TUNING_FILE
                    ? given.origin() + ": " + setting.key()
                    : given.origin().place();
            String message = place + " is \"" + given.text() + "\"; expected " + setting.syntax().accepted;
            throw new RondoException(ErrorClass.ARG, message, e);
        }
    }

    /** The text in force and its origin. A blank value counts as not given. */
    public Value given(Setting<?> setting) {
        Value given = properties.isEmpty() ? null : find(properties, setting.property(), Source.PROPERTY);
        if (given == null && !environment.isEmpty()) {
            given = find(environment, setting.variable(), Source.ENVIRONMENT);
        }
        String ucxVariable = setting.ucxVariable();
        if (given == null && ucxVariable != null) {
            given = find(ucxVariables, ucxVariable, Source.UCX_VARIABLE);
        }
        return given != null
                ? given
                : tuning.getOrDefault(setting.key(), new Value(setting.defaultText(), Origin.DEFAULT));
    }

    /**
     * Parses every value that was given, so that a bad one stops start-up even if this job would never use it.
     *
     * @return a warning for each name that looks like ours but is not known
     */
    public List<String> check(List<Setting<?>> known) {
        // These two belong to the scripts that start the JVM.
        Set<String> variables = new HashSet<>(Set.of("RONDO_JAVA_OPTIONS"));
        Set<String> propertyNames = new HashSet<>(Set.of("rondo.home"));
        Set<String> keys = new HashSet<>();
        List<String> warnings = new ArrayList<>();
        for (Setting<?> setting : known) {
            get(setting);
            variables.add(setting.variable());
            propertyNames.add(setting.property());
            keys.add(setting.key());
            // Most UCX_ variables are UCX's own business, but it would not mention these where it is never loaded.
            String alias = setting.ucxVariable();
            for (String name : ucxVariables.keySet()) {
                if (alias != null && !name.equals(alias) && Spelling.isNear(name.toUpperCase(Locale.ROOT), alias)) {
                    warnings.add(unknown(name, Set.of(alias)));
                }
            }
            if (alias != null && properties.containsKey(alias)) {
                warnings.add(misplaced(alias, setting.property()));
            }
        }
        for (String name : environment.keySet()) {
            if (!variables.contains(name)) {
                warnings.add(unknown(name, variables));
            }
        }
        for (String name : properties.keySet()) {
            if (name.startsWith("RONDO_")) {
                warnings.add(misplaced(name, Spelling.nearest(name.toLowerCase(Locale.ROOT), propertyNames)));
            } else if (name.startsWith("rondo.") && !propertyNames.contains(name)) {
                warnings.add(unknown(name, propertyNames));
            }
        }
        for (Map.Entry<String, Value> entry : tuning.entrySet()) {
            if (!keys.contains(entry.getKey())) {
                warnings.add(entry.getValue().origin() + ": " + unknown(entry.getKey(), keys));
            }
        }
        warnings.sort(null);
        return warnings;
    }

    private static Map<String, String> withPrefix(Map<String, String> all, String... prefixes) {
        Map<String, String> kept = new HashMap<>();
        for (Map.Entry<String, String> entry : all.entrySet()) {
            for (String prefix : prefixes) {
                if (entry.getKey().startsWith(prefix)) {
                    kept.put(entry.getKey(), entry.getValue());
                }
            }
        }
        return kept;
    }

    private static String misplaced(String variable, String property) {
        return "-D" + variable + " is ignored, as that is the name of an environment variable; did you mean -D"
                + property + "?";
    }

    private static String unknown(String name, Set<String> known) {
        return name + " is not a setting and is ignored; did you mean " + Spelling.nearest(name, known) + "?";
    }

    private static @Nullable Value find(Map<String, String> values, String name, Source source) {
        String text = values.get(name);
        if (text == null || text.isBlank()) {
            return null;
        }
        return new Value(text.strip(), new Origin(source, source == Source.PROPERTY ? "-D" + name : name));
    }
}
