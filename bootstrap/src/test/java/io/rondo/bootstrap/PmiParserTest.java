package io.rondo.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class PmiParserTest {
    private static final List<String> LINES = List.of(
            "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0",
            "cmd=get_result rc=0 msg=success value=00ff=.",
            "cmd=barrier_out",
            "cmd=abort exitcode=-3");

    @Test
    void readsTheFieldsOfALine() {
        PmiMessage message =
                parse("cmd=get_result  rc=-1 msg=no such key value=a=b\n").get(0);

        assertThat(message.command()).isEqualTo("get_result");
        assertThat(message.number("rc")).isEqualTo(-1);
        assertThat(message.text("value")).isEqualTo("a=b");
    }

    @Test
    void namesWhatIsWrongWithALine() {
        PmiMessage message = parse("cmd=set size=many\n").get(0);

        assertThatThrownBy(() -> message.number("size")).hasMessageContaining("no number as size");
        assertThatThrownBy(() -> message.text("rank")).hasMessageContaining("has no rank");
        assertThatThrownBy(() -> parse("hello\033[0m\n")).hasMessage("a PMI message has no cmd: \"hello?[0m\"");
    }

    @Test
    void holdsALineToTheLengthThatLaunchersAllow() {
        assertThat(parse("cmd=" + "x".repeat(1019) + "\n")).hasSize(1);
        assertThatThrownBy(() -> parse("cmd=" + "x".repeat(1020))).hasMessageContaining("too long");
    }

    @Test
    void findsTheSameMessagesWhereverTheStreamIsCut() {
        byte[] stream = (String.join("\n", LINES) + "\n").getBytes(ISO_8859_1);
        for (int seed = 0; seed < 200; seed++) {
            assertThat(parse(stream, new Random(seed)))
                    .as("seed %d", seed)
                    .map(PmiMessage::toString)
                    .isEqualTo(LINES);
        }
    }

    @Test
    void damagedInputGivesMessagesOrOnePrintableError() {
        int refused = 0;
        for (int seed = 0; seed < 20_000; seed++) {
            Random random = new Random(seed);
            try {
                for (PmiMessage message : parse(damaged(random), random)) {
                    assertThat(parse(message.bytes(), random))
                            .as("seed %d", seed)
                            .map(PmiMessage::toString)
                            .containsExactly(message.toString());
                }
            } catch (RondoException e) {
                refused++;
                assertThat(e.getMessage()).as("seed %d", seed).matches("a PMI message [ -~]{1,150}");
            }
        }
        assertThat(refused).isBetween(2_000, 18_000);
    }

    private static byte[] damaged(Random random) {
        StringBuilder text = new StringBuilder(LINES.get(random.nextInt(LINES.size())));
        for (int edits = random.nextInt(6); edits > 0; edits--) {
            int at = random.nextInt(text.length() + 1);
            switch (random.nextInt(4)) {
                case 0 -> text.insert(at, (char) random.nextInt(256));
                case 1 -> text.insert(at, " =\n\0".charAt(random.nextInt(4)));
                case 2 -> text.insert(at, "9".repeat(random.nextInt(1200)));
                default -> text.delete(at, at + random.nextInt(8));
            }
        }
        return text.append('\n').toString().getBytes(ISO_8859_1);
    }

    private static List<PmiMessage> parse(String text) {
        return parse(text.getBytes(ISO_8859_1), new Random(0));
    }

    private static List<PmiMessage> parse(byte[] stream, Random cuts) {
        PmiMessage.Parser parser = new PmiMessage.Parser();
        List<PmiMessage> messages = new ArrayList<>();
        for (int start = 0; start < stream.length; ) {
            int count = 1 + cuts.nextInt(stream.length - start);
            parser.feed(Arrays.copyOfRange(stream, start, stream.length), count);
            start += count;
            for (PmiMessage next = parser.next(); next != null; next = parser.next()) {
                messages.add(next);
            }
        }
        return messages;
    }
}
