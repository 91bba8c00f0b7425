package io.rondo.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The one declaration of a setting.
 *
 * @param key its name in a tuning file, such as {@code rndv.thresh}; its other names follow from it
 * @param defaultText its default, as a user would write it
 * @param help a sentence or two for the reference page
 * @param ucxVariable the UCX variable of the same meaning, if there is one
 */
public record Setting<T>(
        String key,
        Syntax<T> syntax,
        String defaultText,
        String help,
        @Nullable String ucxVariable) {

    public Setting(String key, Syntax<T> syntax, String defaultText, String help) {
        this(key, syntax, defaultText, help, null);
    }

    /** Its name in the environment, such as {@code RONDO_RNDV_THRESH}. */
    public String variable() {
        return "RONDO_" + key.toUpperCase(Locale.ROOT).replace('.', '_');
    }

    /** Its name as a system property, such as {@code rondo.rndv.thresh}. */
    public String property() {
        return "rondo." + key;
    }
}
