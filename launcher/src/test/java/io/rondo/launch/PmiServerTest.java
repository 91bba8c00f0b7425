package io.rondo.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class PmiServerTest {
    private static final String WELCOME = "cmd=initack\ncmd=set size=2\ncmd=set rank=0\ncmd=set debug=0\n";

    private final JobMonitor monitor = new JobMonitor(2);
    private final PmiServer server = new PmiServer(new int[2], monitor);

    @BeforeEach
    void start() {
        server.start();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void onlyTheOwnerMayEnterTheSocketsFolder() throws IOException {
        assertThat(Files.getPosixFilePermissions(server.path().getParent()))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void theSocketIsGoneOnceAllRanksHaveConnected() throws IOException {
        converse("cmd=initack pmiid=0\n");
        assertThat(server.path()).exists();
        converse("cmd=initack pmiid=1\n");
        assertThat(server.path().getParent()).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cmd=initack pmiid=0", "cmd=initack pmiid=2", "cmd=initack pmiid=-1", "cmd=abort exitcode=1", "?"
            })
    void aCallerThatIsNoNewRankIsTurnedAway(String greeting) throws IOException {
        assertThat(converse("cmd=initack pmiid=0\n")).isEqualTo(WELCOME);

        assertThat(converse(greeting + "\n")).isEmpty();
        assertThat(monitor.hasDecided()).isFalse();
    }

    @Test
    void aValueThatWasNeverPutIsAnErrorReply() throws IOException {
        assertThat(converse("cmd=initack pmiid=0\ncmd=put key=a value=1\ncmd=get key=a\ncmd=get key=b\n"))
                .endsWith("cmd=get_result rc=0 value=1\ncmd=get_result rc=-1 msg=key_not_found\n");
    }

    @Test
    void nonsenseFromARankEndsTheJob() throws IOException, InterruptedException {
        converse("cmd=initack pmiid=0\ncmd=spawn\n");

        assertThat(monitor.await().cause()).contains("rank 0", "cmd=spawn");
    }

    private String converse(String requests) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(server.path()))) {
            channel.write(ByteBuffer.wrap(requests.getBytes(ISO_8859_1)));
            channel.shutdownOutput();
            return new String(Channels.newInputStream(channel).readAllBytes(), ISO_8859_1);
        }
    }
}
