package io.rondo.launch;

import io.rondo.diagnostics.ErrorClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one of java's {@code @files}, which may hold the class path that the library must be added to. */
final class ArgumentFile {
    private static final String QUOTED = "\"((?:[^\"\\\\]++|\\\\.)*+)\"|'((?:[^'\\\\]++|\\\\.)*+)'";
    private static final Pattern QUOTATION = Pattern.compile(QUOTED, Pattern.DOTALL);
    private static final Pattern COMMENT_OR_WORD =
            Pattern.compile("#[^\\n]*|(?:" + QUOTED + "|[^\\s#\"']++)++", Pattern.DOTALL);

    private ArgumentFile() {}

    static List<String> read(String file) {
        List<String> words = new ArrayList<>();
        try {
            for (Matcher next = COMMENT_OR_WORD.matcher(Files.readString(Path.of(file))); next.find(); ) {
                if (next.group().startsWith("@")) {
                    throw ErrorClass.ARG.error("%s names another argument file, which java does not allow", file);
                } else if (!next.group().startsWith("#")) {
                    words.add(unquote(next.group()));
                }
            }
        } catch (IOException e) {
            throw ErrorClass.ARG.error("cannot read the argument file %s: %s", file, e);
        }
        return words;
    }

    /** Within quotes a backslash keeps the next character, or joins the next line to this one. */
    private static String unquote(String word) {
        return QUOTATION.matcher(word).replaceAll(quotation -> {
            String inside = quotation.group().substring(1, quotation.group().length() - 1);
            return Matcher.quoteReplacement(inside.replaceAll("\\\\(?:\\R\\s*|(.))", "$1"));
        });
    }
}
