package io.rondo.bench;

import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import java.util.ArrayList;
import java.util.List;

/** The message sizes from {@code min} to {@code max} bytes. */
public record SizeRange(long min, long max) {
    public SizeRange {
        if (min > max) {
            throw new CommandException("the smallest size, " + min + ", is above the largest, " + max);
        }
    }

    /** Reads OSU's {@code MAX}, {@code MIN:MAX}, {@code MIN:} or {@code :MAX}. The missing end is this range's. */
    public SizeRange changedTo(String text) {
        String option = "message-size";
        int colon = text.indexOf(':');
        if (colon <= 0) {
            long last = ParsedOptions.asSize(option, text.substring(colon + 1));
            return new SizeRange(Math.min(min, last), last);
        }
        long first = ParsedOptions.asSize(option, text.substring(0, colon));
        boolean open = colon == text.length() - 1;
        return new SizeRange(
                first, open ? Math.max(first, max) : ParsedOptions.asSize(option, text.substring(colon + 1)));
    }

    /** The sizes from the smallest on, each {@code factor} times the one before plus {@code step}. */
    public List<Long> sizes(int factor, long step) {
        List<Long> sizes = new ArrayList<>();
        for (long size = min; ; size = Math.max(1, size * factor + step)) {
            sizes.add(size);
            if (size == max || size > (max - step) / factor || step > max) {
                return sizes;
            }
        }
    }
}
