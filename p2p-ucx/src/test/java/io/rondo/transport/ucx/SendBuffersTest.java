package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.config.Settings;
import io.rondo.transport.ucx.UcxJob.Wire;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SendBuffersTest {
    private static final int PEERS = 40;

    @Test
    void everyPeerGetsABufferOfItsOwnWhileThePoolStaysBounded() {
        Wire.SHARED_MEMORY.select();
        try (UcxContext context = UcxContext.open(Settings.of(Map.of()), PEERS, 1, false);
                SendBuffers buffers = new SendBuffers(context, PEERS)) {
            TreeSet<Long> starts = new TreeSet<>();
            for (int peer = 0; peer < PEERS; peer++) {
                int taken = 0;
                for (int buffer = buffers.take(peer); buffer != SendBuffers.NONE; buffer = buffers.take(peer)) {
                    long start = buffers.address(buffer);
                    assertThat(starts.subSet(start - SendBuffers.BUFFER_BYTES + 1, start + SendBuffers.BUFFER_BYTES))
                            .isEmpty();
                    starts.add(start);
                    taken++;
                }
                assertThat(taken).isBetween(1, SendBuffers.PEER_SHARE);
            }
            assertThat(starts).hasSizeLessThan(SendBuffers.POOL_LIMIT + PEERS);
        }
    }
}
