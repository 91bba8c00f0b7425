package io.rondo.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * How a setting's value is written.
 *
 * @param accepted completes the sentence "expected ..."
 * @param parser gets the text without surrounding spaces; throws {@link IllegalArgumentException} to reject it
 */
public record Syntax<T>(String accepted, Function<String, T> parser) {
    public static final Syntax<String> TEXT = new Syntax<>("any text", text -> text);

    public static final Syntax<Boolean> FLAG =
            new Syntax<>("1 or 0 (also yes, no, true, false, on, off)", Syntax::flag);

    /** Whole numbers within the bounds, both included. */
    public static Syntax<Integer> integer(int min, int max) {
        return new Syntax<>(
                "a whole number from " + min + " to " + max, text -> (int) within(Integer.parseInt(text), min, max));
    }

    /** Sizes within the bounds, both included, in the notation of {@link ByteSize}. */
    public static Syntax<Long> bytes(long min, long max) {
        return new Syntax<>(
                "a size from " + ByteSize.format(min) + " to " + ByteSize.format(max) + ", such as 65536, 64k or 64KiB",
                text -> within(ByteSize.parse(text), min, max));
    }

    /** The names of an enum's constants, in any case. */
    public static <E extends Enum<E>> Syntax<E> choice(Class<E> type) {
        StringJoiner names = new StringJoiner(", ", "one of ", "");
        for (E constant : type.getEnumConstants()) {
            names.add(constant.name().toLowerCase(Locale.ROOT));
        }
        return new Syntax<>(names.toString(), text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)));
    }

    /** One or more values of this syntax, separated by commas. */
    public Syntax<List<T>> list() {
        return new Syntax<>(accepted + ", or several separated by commas", text -> {
            List<T> values = new ArrayList<>();
            for (String item : text.split(",", -1)) {
                values.add(parser.apply(item.strip()));
            }
            return List.copyOf(values);
        });
    }

    /** This syntax, or {@code auto}, which leaves the choice to the library and reads as empty. */
    public Syntax<Optional<T>> orAuto() {
        return new Syntax<>(
                "auto, or " + accepted,
                text -> text.equalsIgnoreCase("auto") ? Optional.empty() : Optional.of(parser.apply(text)));
    }

    private static long within(long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "y", "yes", "true", "on" -> true;
            case "0", "n", "no", "false", "off" -> false;
            default -> throw new IllegalArgumentException();
        };
    }
}
