package io.rondo.match;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the hashed queues with what the standard describes: two lists, searched from the front. */
class MatchingTest {
    private static final class Item {
        final QueueEntry<Item> entry = new QueueEntry<>(this);
        int context;
        int source;
        int tag;

        boolean accepts(Item message) {
            return context == message.context
                    && (source == Wildcards.ANY || source == message.source)
                    && (tag == Wildcards.ANY || tag == message.tag);
        }
    }

    private final PostedQueue<Item> posted = new PostedQueue<>();
    private final UnexpectedQueue<Item> unexpected = new UnexpectedQueue<>();
    private final List<Item> receives = new ArrayList<>();
    private final List<Item> messages = new ArrayList<>();
    private final Deque<Item> spare = new ArrayDeque<>();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void everyMatchIsTheOneThatListsWouldGive(int seed) {
        Random random = new Random(seed);
        for (int step = 0; step < 6000; step++) {
            Item item = spare.isEmpty() ? new Item() : spare.pop();
            item.context = 4 * random.nextInt(2);
            item.source = random.nextInt(4);
            item.tag = random.nextInt(seed * seed);
            if (random.nextInt(10) < (step / 400 % 2 == 0 ? 8 : 2)) {
                arrive(item);
            } else if (random.nextInt(20) == 0 && !receives.isEmpty()) {
                Item cancelled = receives.remove(random.nextInt(receives.size()));
                assertThat(posted.remove(cancelled.entry)).isTrue();
                assertThat(posted.remove(cancelled.entry)).isFalse();
            } else {
                // Wildcards begin late, so that their forms are first filed over a backlog.
                item.source = step > 300 && random.nextInt(4) == 0 ? Wildcards.ANY : item.source;
                item.tag = step > 1100 && random.nextInt(4) == 0 ? Wildcards.ANY : item.tag;
                post(item);
            }
        }
        assertThat(posted.list()).isEqualTo(receives);
        assertThat(unexpected.list()).isEqualTo(messages);
    }

    private void arrive(Item message) {
        Item expected = receives.stream()
                .filter(receive -> receive.accepts(message))
                .findFirst()
                .orElse(null);
        assertThat(posted.find(message.context, message.source, message.tag)).isSameAs(expected);
        if (expected != null) {
            posted.remove(expected.entry);
        }
        if (expected == null) {
            messages.add(message);
            unexpected.add(message.entry, message.context, message.source, message.tag);
        } else {
            receives.remove(expected);
            spare.push(expected);
        }
    }

    private void post(Item receive) {
        Item expected = messages.stream().filter(receive::accepts).findFirst().orElse(null);
        assertThat(unexpected.find(receive.context, receive.source, receive.tag))
                .isSameAs(expected);
        if (expected == null) {
            receives.add(receive);
            posted.add(receive.entry, receive.context, receive.source, receive.tag);
        } else {
            messages.remove(expected);
            unexpected.remove(expected.entry);
            spare.push(expected);
        }
    }
}
