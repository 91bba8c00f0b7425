package io.rondo.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class CmaPathTest {
    @Test
    void oneUnfitBufferDoesNotEndSingleCopies() {
        CmaPath path = new CmaPath(null, Linux.pid()); // Only a refusal would need the transport.
        ByteBuffer exposed = ByteBuffer.allocateDirect(3).put(new byte[] {1, 2, 3});
        byte[] received = new byte[3];

        assertThat(path.copy(keyOf(1), Memory.of(received), false, () -> {})).isFalse();
        assertThat(path.copy(keyOf(Memory.of(exposed).address()), Memory.of(received), false, () -> {}))
                .isTrue();
        assertThat(received).containsExactly(1, 2, 3);
        Reference.reachabilityFence(exposed);
    }

    private static byte[] keyOf(long address) {
        return ByteBuffer.allocate(Long.BYTES).putLong(address).array();
    }
}
