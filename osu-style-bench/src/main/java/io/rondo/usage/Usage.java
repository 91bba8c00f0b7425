package io.rondo.usage;

import io.rondo.config.Spelling;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;

/** A command's options and its help. Options are declared as they are shown: {@code -i, --iterations N}. */
public final class Usage {
    private static final int STEM = 3;

    private final String synopsis;
    private final String purpose;
    private final String example;
    private final Options options = new Options();
    private final StringBuilder optionHelp = new StringBuilder();

    public Usage(String synopsis, String purpose, String example) {
        this.synopsis = synopsis;
        this.purpose = purpose;
        this.example = example;
        option("-h, --help", "show this help");
    }

    /** Declares an option, with or without a short form and a value. Its long form is its name in {@link ParsedOptions}. */
    public Usage option(String form, String help) {
        boolean hasShort = !form.startsWith("--");
        String[] words = form.substring(form.indexOf("--") + 2).split(" ", 2);
        options.addOption(hasShort ? form.substring(1, form.indexOf(',')) : null, words[0], words.length > 1, help);
        optionHelp.append("  %-33s %s%n".formatted(hasShort ? form : "    " + form, help));
        return this;
    }

    public String help() {
        return "Usage: %s%n%n%s%n%nOptions:%n%s%nExample:%n  %s%n".formatted(synopsis, purpose, optionHelp, example);
    }

    /**
     * Reads a command line.
     *
     * @throws CommandException if it has an unknown option or lacks a value
     */
    public ParsedOptions parse(List<String> words) {
        try {
            return new ParsedOptions(new DefaultParser().parse(options, attachPhrases(words)));
        } catch (UnrecognizedOptionException e) {
            throw new CommandException("unknown option " + e.getOption() + suggestion(e.getOption()));
        } catch (MissingArgumentException e) {
            throw new CommandException("--" + e.getOption().getLongOpt() + " needs a value");
        } catch (ParseException e) {
            throw new CommandException(String.valueOf(e.getMessage()));
        }
    }

    /** Joins a value of several words to its option. The parser would take one like "-x A=1" for an option itself. */
    private String[] attachPhrases(List<String> words) {
        List<String> joined = new ArrayList<>();
        String before = "";
        for (String word : words) {
            Option option = before.startsWith("--") ? options.getOption(before) : null;
            if (option != null && option.hasArg() && word.matches("-\\S*\\s.*")) {
                joined.set(joined.size() - 1, before + "=" + word);
            } else {
                joined.add(word);
            }
            before = word;
        }
        return joined.toArray(String[]::new);
    }

    private String suggestion(String unknown) {
        String name = unknown.replaceAll("^-+|=.*", "");
        List<String> known =
                options.getOptions().stream().map(Option::getLongOpt).toList();
        // By edits alone, another suite's --iters is nearer to --sizes than to --iterations.
        List<String> related = known.stream()
                .filter(other -> other.regionMatches(0, name, 0, STEM))
                .toList();
        String nearest = Spelling.nearest(name, related.isEmpty() ? known : related);
        long foreign =
                name.chars().filter(letter -> nearest.indexOf(letter) < 0).count();
        boolean plausible = name.length() >= STEM && (!related.isEmpty() || foreign <= 1);
        return plausible ? "; is it --" + nearest + "?" : "; --help lists the options";
    }
}
