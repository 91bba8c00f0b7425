package io.rondo.config;

/**
 * Where a setting's value came from.
 *
 * @param place what the user would edit to change it: a variable, a property, or a file and line
 */
public record Origin(Source source, String place) {
    public static final Origin DEFAULT = new Origin(Source.DEFAULT, "default");

    /** The kinds of place, weakest first. */
    public enum Source {
        DEFAULT,
        TUNING_FILE,
        UCX_VARIABLE,
        ENVIRONMENT,
        PROPERTY
    }

    public boolean overrides(Origin other) {
        return source.compareTo(other.source) > 0;
    }

    @Override
    public String toString() {
        return place;
    }
}
