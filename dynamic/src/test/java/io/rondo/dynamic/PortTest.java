package io.rondo.dynamic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PortTest {
    private static final Deadline NEVER = new Deadline(Map.of());

    private final Port port = Port.open(DynamicProcesses.LOOPBACK, 0, "unused");

    @AfterEach
    void close() {
        port.close();
    }

    @Test
    void silentStrangersHoldUpNobody() throws IOException, InterruptedException {
        List<Socket> strangers = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            strangers.add(stranger());
            strangers.get(i).getOutputStream().write(new byte[i % PortName.PROOF_BYTES]);
        }

        assertSwapsTablesLargerThanTheSocket();

        assertThat(strangers.get(0).getInputStream().read())
                .as("the oldest is dropped")
                .isNegative();
        strangers.forEach(Handshake::closeQuietly);
    }

    @Test
    void aWrongProofGetsNoAnswer() throws IOException, InterruptedException {
        for (int wrong = 0; wrong < PortName.PROOF_BYTES; wrong++) {
            byte[] proof = port.name.callersProof();
            proof[wrong] ^= 1;
            try (Socket stranger = stranger()) {
                stranger.getOutputStream().write(proof);
                assertThat(stranger.getInputStream().read()).isNegative();
            }
        }
        assertSwapsTablesLargerThanTheSocket();
    }

    @Test
    void aCallerThatHasGivenUpIsPassedOver() throws InterruptedException {
        assertThatThrownBy(() -> Handshake.connect(port.name, "", new Deadline(Map.of("timeout", "0"))))
                .hasMessageContaining("nobody accepted");

        assertSwapsTablesLargerThanTheSocket();
    }

    @Test
    void anotherListenerCannotPassForThePort() throws IOException {
        try (ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            PortName name = new PortName(port.name.host(), other.getLocalPort(), port.name.secret());
            CompletableFuture<Handshake> call = CompletableFuture.supplyAsync(() -> Handshake.connect(name, "", NEVER));
            try (Socket caller = other.accept()) {
                caller.getOutputStream().write(caller.getInputStream().readNBytes(PortName.PROOF_BYTES));

                assertThatThrownBy(call::join).hasMessageContaining("its name is not the one given");
            }
        }
    }

    @Test
    void aDamagedNameIsReadOrRefusedAndNoMessageShowsTheSecret() {
        Random random = new Random(1);
        assertThat(PortName.parse(" " + port.name.text() + "\r\n\0\0")).isEqualTo(port.name);
        for (int i = 0; i < 5000; i++) {
            StringBuilder text = new StringBuilder(port.name.text());
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(i % 2 == 0 ? 2 : 99), "/:-9xé".substring(random.nextInt(7)));
            try {
                PortName name = PortName.parse(text.toString());
                assertThat(name.portsProof()).hasSize(PortName.PROOF_BYTES);
                assertThat(name.number()).isBetween(1, 0xffff);
            } catch (RondoException e) {
                assertThat(e.errorClass).isEqualTo(ErrorClass.PORT);
                assertThat(e.getMessage()).doesNotContain(port.name.secret().substring(8, 32));
            }
        }
    }

    private Socket stranger() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port.name.number());
    }

    private void assertSwapsTablesLargerThanTheSocket() throws InterruptedException {
        int[] ours = IntStream.range(0, 2 << 20).toArray();
        int[] theirs = IntStream.range(1, 3 << 20).toArray();
        CompletableFuture<int[]> heard = CompletableFuture.supplyAsync(() -> {
            try (Handshake calling = Handshake.connect(port.name, "", NEVER)) {
                return calling.swap(theirs);
            }
        });
        try (Handshake accepted = port.accept(NEVER, "")) {
            assertThat(accepted.swap(ours)).isEqualTo(theirs);
        }
        assertThat(heard.join()).isEqualTo(ours);
    }
}
