package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.config.Settings;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.network.Host;
import io.rondo.network.Network;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.Transport;
import io.rondo.transport.cudaipc.Devices;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Whatever a peer sends, a rank either takes it or calls it malformed, and writes nowhere but in its receive buffers. */
class FrameFuzzTest {
    private static final int GUARD = 64;
    private static final int BUFFER = 200;
    private static final int RECEIVES = 6;

    private final Memory frame = Memory.of(ByteBuffer.allocateDirect(512));
    private final Queue<Memory> arriving = new ArrayDeque<>();

    /** A peer that swallows what it is sent, and says what the test tells it to. */
    private final class Puppet extends PlainEndpoint implements Transport {
        private final Memory sink = Memory.of(ByteBuffer.allocateDirect(4096));

        @Override
        public Endpoint connect(int peer) {
            return this;
        }

        @Override
        public boolean poll(FrameHandler handler) {
            Memory next = arriving.poll();
            if (next != null) {
                handler.onFrame(1, next);
            }
            return next != null;
        }

        @Override
        public int prepareToSleep() {
            return Pollable.NO_DESCRIPTOR;
        }

        @Override
        public int maxFrameBytes() {
            return 4096;
        }

        @Override
        public Memory claim(int bytes) {
            return sink.slice(0, bytes);
        }

        @Override
        public long nativeHandle() {
            return 0;
        }

        @Override
        public void publish() {}

        @Override
        public void close() {}
    }

    @Test
    void randomFramesDoNoHarm() {
        int accepted = 0;
        Set<String> refusals = new HashSet<>();
        for (int seed = 0; seed < 1500; seed++) {
            Random random = new Random(seed);
            byte[] memory = new byte[GUARD + RECEIVES * (BUFFER + GUARD)];
            try (PointToPoint p2p = start(memory)) {
                for (int frames = 0; frames < 30; frames++) {
                    arriving.add(randomFrame(random));
                    p2p.progress.poll();
                    accepted++;
                }
            } catch (RondoException e) {
                assertThat(e).as("seed " + seed).hasMessageStartingWith("rank 1 sent a malformed frame");
                refusals.add(e.getMessage());
            }
            for (int guard = 0; guard < memory.length; guard += BUFFER + GUARD) {
                assertThat(Arrays.copyOfRange(memory, guard, guard + GUARD))
                        .as("seed " + seed)
                        .containsOnly(0);
            }
        }
        assertThat(accepted).isGreaterThan(500);
        assertThat(refusals).hasSizeGreaterThan(8);
    }

    /** A rank with receives posted and RTSs out, so that frames can reach every state. */
    private PointToPoint start(byte[] memory) {
        Settings settings = Settings.of(Map.of());
        Bootstrap twin = new ThreadBootstrap(0, new Phaser(1), new byte[2][]) {
            @Override
            public List<byte[]> exchange(byte[] own) {
                return List.of(own, own);
            }
        };
        Notices notices = new Notices(0, text -> {});
        Network network = new Network(
                twin,
                new Host("a", "a", "a", new BitSet(), List.of()),
                settings,
                notices,
                new byte[0],
                (kind, job) -> new Puppet());
        JobContext job = network.job;
        ProgressEngine progress = new ProgressEngine(
                settings,
                job.doorbells().own,
                TestCluster.supervisor(job, new AtomicReference<>(), new Phaser(1)),
                true);
        PointToPoint p2p = new PointToPoint(network, progress, new Devices(job, false));
        for (int i = 0; i < RECEIVES; i++) {
            Payload buffer = Payload.of(Memory.of(memory).slice(GUARD + (long) i * (BUFFER + GUARD), BUFFER));
            p2p.receive(p2p.contexts.world, PointToPoint.ANY, PointToPoint.ANY, buffer);
            new Talk(p2p).start(1, i, new byte[BUFFER], SendMode.SYNCHRONOUS);
        }
        return p2p;
    }

    /** Mostly small numbers in the places of fields, since wholly random ones would all fail the first check. */
    private Memory randomFrame(Random random) {
        HostCopy.copy(Memory.of(Talk.pattern(random.nextLong(), 512)), 0, frame, 0, 512);
        for (int field = 0; field < Frames.RTS_WORDS * Long.BYTES; field += Integer.BYTES) {
            if (random.nextInt(40) > 0) {
                frame.putInt(field, field % 8 == 4 || random.nextBoolean() ? 0 : random.nextInt(300));
            }
        }
        frame.putInt(Frames.HEAD, random.nextInt(Frames.ACTIVE + 8));
        return frame.slice(
                0,
                random.nextBoolean() ? Long.BYTES * (2 + random.nextInt(Frames.RTS_WORDS - 1)) : random.nextInt(300));
    }
}
