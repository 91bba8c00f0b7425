package io.rondo.usage;

import io.rondo.config.ByteSize;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.cli.CommandLine;

/** A command line that has been read. A value of the wrong form throws a {@link CommandException} that names the option. */
public final class ParsedOptions {
    private static final int MOST = 100_000_000;
    private static final long LARGEST_SIZE = 1L << 42;

    private final CommandLine line;

    ParsedOptions(CommandLine line) {
        this.line = line;
    }

    /** The words that are not options. */
    public List<String> operands() {
        return line.getArgList();
    }

    public void refuseOperands() {
        if (!operands().isEmpty()) {
            throw new CommandException("unexpected '" + operands().get(0) + "'; --help shows the usage");
        }
    }

    public boolean has(String option) {
        return line.hasOption(option);
    }

    /** Every value given for the option, in order. */
    public List<String> all(String option) {
        return has(option) ? List.of(line.getOptionValues(option)) : List.of();
    }

    /** The last value given. */
    public Optional<String> text(String option) {
        return all(option).stream().reduce((earlier, later) -> later);
    }

    public int number(String option, int least, int otherwise) {
        return text(option).map(value -> asNumber(option, value, least)).orElse(otherwise);
    }

    public double decimal(String option, double otherwise) {
        return text(option).map(value -> asDecimal(option, value)).orElse(otherwise);
    }

    public long size(String option, long otherwise) {
        return text(option).map(value -> asSize(option, value)).orElse(otherwise);
    }

    /** One of the choices, each known by its {@code toString}. */
    public <T> T choice(String option, List<T> choices, T otherwise) {
        return text(option).map(value -> asChoice(option, value, choices)).orElse(otherwise);
    }

    public static int asNumber(String option, String value, int least) {
        if (!value.matches("[0-9]{1,9}") || Integer.parseInt(value) < least || Integer.parseInt(value) > MOST) {
            throw invalid(option, value, "a whole number from " + least + " to " + MOST);
        }
        return Integer.parseInt(value);
    }

    public static long asSize(String option, String value) {
        long size;
        try {
            size = ByteSize.parse(value);
        } catch (IllegalArgumentException e) {
            throw invalid(option, value, "a size such as 4096, 64K or 4M");
        }
        if (size > LARGEST_SIZE) {
            throw invalid(option, value, "a size of at most 4T");
        }
        return size;
    }

    public static <T> T asChoice(String option, String value, List<T> choices) {
        return choices.stream()
                .filter(choice -> String.valueOf(choice).equalsIgnoreCase(value))
                .findFirst()
                .orElseThrow(() -> invalid(
                        option, value, choices.stream().map(String::valueOf).collect(Collectors.joining(" or "))));
    }

    public static CommandException invalid(String option, String value, String accepted) {
        return new CommandException("--%s takes %s, not '%s'".formatted(option, accepted, value));
    }

    private static double asDecimal(String option, String value) {
        if (!value.matches("[0-9]{0,6}\\.?[0-9]{1,6}")) {
            throw invalid(option, value, "a number such as 2 or 0.5");
        }
        return Double.parseDouble(value);
    }
}
