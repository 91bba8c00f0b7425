package io.rondo.cuda;

import io.rondo.memory.Memory;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Lends runs of pages from one span. It goes round the span, so a page is lent again as late as may be. */
public final class Arena {
    public final Memory memory;

    private final int pageBytes;
    private final int pages;

    /** The bit after the last page is always set, since clearing the highest bit makes a BitSet search for the next. */
    private final BitSet taken = new BitSet();

    private int cursor;

    public Arena(Memory memory, int pageBytes) {
        this.memory = memory;
        this.pageBytes = pageBytes;
        this.pages = (int) (memory.size() / pageBytes);
        taken.set(pages);
    }

    /** A span of at least one byte; null if there is no room. */
    public @Nullable Memory take(long bytes) {
        int wanted = (int) Math.min(pages + 1L, (bytes + pageBytes - 1) / pageBytes);
        int first = findFree(cursor, wanted);
        first = first >= 0 ? first : findFree(0, wanted);
        if (first < 0) {
            return null;
        }
        cursor = first + wanted;
        taken.set(first, cursor);
        return memory.slice((long) first * pageBytes, bytes);
    }

    public void give(Memory span) {
        long offset = offsetOf(span);
        taken.clear((int) (offset / pageBytes), (int) ((offset + span.size() + pageBytes - 1) / pageBytes));
    }

    public long offsetOf(Memory span) {
        return span.address() - memory.address();
    }

    private int findFree(int from, int wanted) {
        int first = from;
        for (int page = from; page < first + wanted && page < pages; page++) {
            if (taken.get(page)) {
                first = taken.nextClearBit(page);
                page = first - 1;
            }
        }
        return first + wanted <= pages ? first : -1;
    }
}
