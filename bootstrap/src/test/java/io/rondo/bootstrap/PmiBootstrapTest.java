package io.rondo.bootstrap;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PmiBootstrapTest {
    @Test
    void anAddressIsFetchedOnFirstUseEvenWhileABarrierEnds() throws IOException {
        String replies = """
                cmd=response_to_init
                cmd=appnum appnum=0
                cmd=my_kvsname kvsname=job
                cmd=put_result
                cmd=barrier_out
                cmd=barrier_out
                cmd=get_result value=07.
                cmd=finalize_ack
                """;
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            PmiSocket socket = PmiSocket.toPort("127.0.0.1:" + server.getLocalPort());
            try (Socket launcher = server.accept()) {
                launcher.getOutputStream().write(replies.getBytes(US_ASCII));
                List<byte[]> read = new ArrayList<>();
                try (Bootstrap bootstrap = new PmiBootstrap(socket, 0, 1000, 0)) {
                    List<byte[]> all = bootstrap.exchange(new byte[] {1});
                    bootstrap.barrier(() -> read.add(all.get(999)));
                    read.add(all.get(999));
                }

                assertThat(read).containsExactly(new byte[] {7}, new byte[] {7});
                assertThat(new String(launcher.getInputStream().readAllBytes(), US_ASCII))
                        .containsOnlyOnce("cmd=get kvsname=job key=rondo-1-999-0")
                        .hasLineCount(8);
            }
        }
    }
}
