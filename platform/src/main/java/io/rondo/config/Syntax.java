package io.rondo.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;

/** How a setting's value is written. Every rank makes these, so they are classes: a lambda takes three times as long. */
public abstract class Syntax<T> {
    public static final Syntax<String> TEXT = new Syntax<>("any text") {
        @Override
        public String parse(String text) {
            return text;
        }
    };

    public static final Syntax<Boolean> FLAG = new Syntax<>("1 or 0 (also yes, no, true, false, on, off)") {
        @Override
        public Boolean parse(String text) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "1", "y", "yes", "true", "on" -> true;
                case "0", "n", "no", "false", "off" -> false;
                default -> throw new IllegalArgumentException();
            };
        }
    };

    public final String accepted;

    /** The argument completes the sentence "expected ...". */
    protected Syntax(String accepted) {
        this.accepted = accepted;
    }

    /** Reads a text without surrounding spaces, or throws {@link IllegalArgumentException}. */
    public abstract T parse(String text);

    /** Whole numbers within the bounds, both included. */
    public static Syntax<Integer> integer(int min, int max) {
        return new Syntax<>("a whole number from " + min + " to " + max) {
            @Override
            public Integer parse(String text) {
                return (int) within(Integer.parseInt(text), min, max);
            }
        };
    }

    /** Sizes within the bounds, both included, in the notation of {@link ByteSize}. */
    public static Syntax<Long> bytes(long min, long max) {
        String range = ByteSize.format(min) + " to " + ByteSize.format(max);
        return new Syntax<>("a size from " + range + ", such as 65536, 64k or 64KiB") {
            @Override
            public Long parse(String text) {
                return within(ByteSize.parse(text), min, max);
            }
        };
    }

    /** One or more names of an enum's constants, in any case, separated by commas. */
    public static <E extends Enum<E>> Syntax<List<E>> listOf(Class<E> type) {
        StringJoiner names = new StringJoiner(", ", "one of ", ", or several separated by commas");
        for (E constant : type.getEnumConstants()) {
            names.add(constant.name().toLowerCase(Locale.ROOT));
        }
        return new Syntax<>(names.toString()) {
            @Override
            public List<E> parse(String text) {
                List<E> values = new ArrayList<>();
                for (String item : text.split(",", -1)) {
                    values.add(Enum.valueOf(type, item.strip().toUpperCase(Locale.ROOT)));
                }
                return List.copyOf(values);
            }
        };
    }

    /** This syntax, or {@code auto}, which leaves the choice to the library and reads as empty. */
    public final Syntax<Optional<T>> orAuto() {
        return new Syntax<>("auto, or " + accepted) {
            @Override
            public Optional<T> parse(String text) {
                return text.equalsIgnoreCase("auto") ? Optional.empty() : Optional.of(Syntax.this.parse(text));
            }
        };
    }

    private static long within(long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException();
        }
        return value;
    }
}
