package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostArithmetic;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * NCCL for the {@link FakeGpus}. It is installed if {@code RONDO_NCCL_LIBRARY} names a folder, through which the ranks
 * pass their data, be they threads or processes. As in the real one, creating a communicator waits for all its ranks,
 * and a kernel holds its stream until all have launched theirs. Calls that do not match are a fault.
 */
public final class FakeNccl extends Nccl {
    /** While the folder has a file of this name, no communicator can be created. */
    public static final String BROKEN = "broken";

    /** While it has one of this name, kernels never end, and their communicators report a dead peer. */
    public static final String DEAD_PEER = "dead-peer";

    /** By the ordinals of NCCL's operations and types, those that {@link HostArithmetic} takes. */
    private static final int[] OPERATORS = {2, 3, 0, 1};

    private static final int[] TYPES = {0, 3, 4, 7, 5, 6, 8};

    private final Path folder;
    private final FakeGpus gpus;
    private final Driver driver;
    private final FakeAddressSpace space;
    private final Map<Long, Member> comms = new ConcurrentHashMap<>();

    FakeNccl(String library, FakeGpus gpus, Driver driver, FakeAddressSpace space) {
        this.folder = Path.of(library);
        this.gpus = gpus;
        this.driver = driver;
        this.space = space;
        if (!Files.isDirectory(folder)) {
            throw ErrorClass.OTHER.error("%s: cannot open shared object file", library);
        }
    }

    /** How many ranks' communicators exist. */
    public static long communicatorsIn(Path folder) {
        return Arrays.stream(Objects.requireNonNull(folder.toFile().list()))
                .filter(name -> name.endsWith(".member"))
                .count();
    }

    @Override
    public String version() {
        return "2.99.0";
    }

    @Override
    public byte[] uniqueId() {
        return Arrays.copyOf(UUID.randomUUID().toString().getBytes(StandardCharsets.US_ASCII), ID_BYTES);
    }

    @Override
    public long createComm(byte[] uniqueId, int rank, int size) {
        if (Files.exists(folder.resolve(BROKEN))) {
            throw ErrorClass.OTHER.error("ncclCommInitRank failed: unhandled cuda error");
        }
        Member member = new Member(new String(uniqueId, StandardCharsets.US_ASCII).trim(), rank, size);
        write(member.marker(), new byte[0]);
        IntStream.range(0, size).forEach(peer -> member.send(peer, size, new byte[0]));
        for (int peer = 0; peer < size; peer++) {
            while (!member.hasMessageFrom(peer)) {
                LockSupport.parkNanos(1_000_000);
            }
            member.receive(peer, size);
        }
        synchronized (gpus) {
            long handle = gpus.newSerial();
            comms.put(handle, member);
            return handle;
        }
    }

    @Override
    public void launch(long comm, long stream, List<Primitive> calls) {
        Member member = Objects.requireNonNull(comms.get(comm));
        synchronized (gpus) {
            if (driver.currentContext() != member.context) {
                throw gpus.fault("an NCCL call in another context than its communicator's");
            }
            // A communicator's launches run one after the other, whatever their streams.
            long number = member.launched++;
            long queue = FakeGpus.queueOf(member.context, stream);
            gpus.enqueue(queue, () -> member.ended == number);
            gpus.enqueue(queue, () -> {
                calls.forEach(member::start);
                return true;
            });
            calls.forEach(call -> gpus.enqueue(queue, () -> member.tryFinish(call)));
            gpus.enqueue(queue, () -> ++member.ended > 0);
        }
    }

    @Override
    public void checkComm(long comm) {
        if (Files.exists(folder.resolve(DEAD_PEER))) {
            throw ErrorClass.OTHER.error("an NCCL collective failed: remote process exited");
        }
    }

    @Override
    public void destroyComm(long comm, boolean abort) {
        take(Objects.requireNonNull(comms.remove(comm)).marker());
    }

    private static void write(Path file, byte[] bytes) {
        try {
            Files.move(Files.write(Path.of(file + ".part"), bytes), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] take(Path file) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            Files.delete(file);
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One rank's side of a communicator. In a collective it sends its whole input to every rank. */
    private final class Member {
        private final long context = driver.currentContext();
        private final String id;
        private final int rank;
        private final int size;
        private final long[] sent;
        private final long[] received;
        private long launched;
        private long ended;

        Member(String id, int rank, int size) {
            this.id = id;
            this.rank = rank;
            this.size = size;
            this.sent = new long[size];
            this.received = new long[size];
        }

        void start(Primitive call) {
            long block = call.count() * call.type().bytes;
            long bytes = switch (call.function()) {
                case RECEIVE -> 0;
                case BROADCAST -> rank == call.peer() ? block : 0;
                case REDUCE_SCATTER -> block * size;
                default -> block;
            };
            byte[] input = new byte[(int) bytes];
            if (bytes > 0) {
                HostCopy.copy(reach(call.from(), bytes, call), 0, Memory.of(input), 0, bytes);
            }
            for (int peer = 0; peer < size; peer++) {
                if (isCollective(call) || (call.function() == Function.SEND && peer == call.peer())) {
                    send(peer, digest(call), input);
                }
            }
        }

        boolean tryFinish(Primitive call) {
            int[] sources = IntStream.range(0, size)
                    .filter(peer -> isCollective(call) || (call.function() == Function.RECEIVE && peer == call.peer()))
                    .toArray();
            if (!Arrays.stream(sources).allMatch(this::hasMessageFrom) || Files.exists(folder.resolve(DEAD_PEER))) {
                return false;
            }
            long block = call.count() * call.type().bytes;
            for (int peer : sources) {
                Memory data = Memory.of(receive(peer, digest(call)));
                boolean wanted = call.function() == Function.REDUCE ? rank == call.peer() : data.size() > 0;
                if (wanted) {
                    long place = call.function() == Function.ALL_GATHER ? peer * block : 0;
                    long part = call.function() == Function.REDUCE_SCATTER ? rank * block : 0;
                    Memory to = reach(call.to() + place, block, call);
                    if (peer > 0 && call.function().name().contains("REDUCE")) {
                        int operator = OPERATORS[call.op().ordinal()];
                        HostArithmetic.combine(operator, TYPES[call.type().ordinal()], to, 0, data, part, to, 0, block);
                    } else {
                        HostCopy.copy(data, part, to, 0, block);
                    }
                }
            }
            return true;
        }

        void send(int peer, int digest, byte[] data) {
            byte[] bytes = ByteBuffer.allocate(Integer.BYTES + data.length)
                    .putInt(digest)
                    .put(data)
                    .array();
            write(message(rank, peer, sent[peer]++), bytes);
        }

        boolean hasMessageFrom(int peer) {
            return Files.exists(message(peer, rank, received[peer]));
        }

        byte[] receive(int peer, int digest) {
            byte[] bytes = take(message(peer, rank, received[peer]++));
            if (ByteBuffer.wrap(bytes).getInt() != digest) {
                throw gpus.fault("ranks " + rank + " and " + peer + " made different NCCL calls");
            }
            return Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length);
        }

        Path marker() {
            return folder.resolve(id + "." + rank + ".member");
        }

        private Path message(int from, int to, long number) {
            return folder.resolve(id + "." + from + "." + to + "." + number);
        }

        private Memory reach(long address, long bytes, Primitive call) {
            if (address % call.type().bytes != 0) {
                throw gpus.fault("NCCL was given a misaligned buffer");
            }
            return space.reach(context, address, bytes);
        }

        private static boolean isCollective(Primitive call) {
            return call.function() != Function.SEND && call.function() != Function.RECEIVE;
        }

        private static int digest(Primitive call) {
            String collective = isCollective(call) ? call.function() + " " + call.op() + " " + call.peer() : "";
            return (collective + " " + call.count() + " " + call.type()).hashCode();
        }
    }
}
