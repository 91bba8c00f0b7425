package io.rondo.transport.cudaipc;

import io.rondo.config.Settings;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.DeviceBytes;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeProcess;
import io.rondo.cuda.PointerCache;
import io.rondo.diagnostics.Notices;
import io.rondo.memory.Memory;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Doorbells;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.ZeroCopyPath.Registration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;

/** Ranks on fake GPUs, all driven by the test's one thread: nothing moves, time included, unless the test says so. */
final class Node implements AutoCloseable {
    final FakeGpus gpus;
    final List<String> said = new ArrayList<>();
    long nanos;

    private final List<Rank> ranks = new ArrayList<>();
    private final Random random = new Random(1);

    Node(FakeGpus gpus, int size, Map<String, String> settings) {
        this.gpus = gpus;
        List<Doorbell> bells = Stream.generate(Doorbell::create).limit(size).toList();
        List<byte[]> addresses = bells.stream().map(Doorbell::address).toList();
        for (int rank = 0; rank < size; rank++) {
            ranks.add(new Rank(new JobContext(
                    new ProcessTable(rank, new int[size], new int[size], List.of("here")),
                    Settings.of(settings),
                    new Notices(rank, said::add),
                    new Doorbells(rank, bells.get(rank), addresses),
                    List.of(),
                    List::of)));
        }
    }

    static Node ofOneGpu(int size, Map<String, String> settings) {
        return new Node(new FakeGpus(1, 64 << 20, 1), size, settings);
    }

    Rank rank(int rank) {
        return ranks.get(rank);
    }

    /** Lets the GPU and these ranks run until they have nothing left to do. */
    void run(int... polling) {
        for (boolean any = true; any; ) {
            any = false;
            gpus.runAll();
            for (int rank : polling) {
                any |= rank(rank).poll();
            }
        }
    }

    @Override
    public void close() {
        for (Rank rank : ranks) {
            rank.bounce.close();
            rank.ipc.close();
            rank.job.doorbells().close();
        }
        gpus.close();
    }

    /** A get that was tried. */
    static final class Get {
        boolean started;
        int completions;
    }

    final class Rank {
        final JobContext job;
        final FakeProcess process;
        final long context;
        final CudaIpc ipc;
        final BounceClient bounce;

        Rank(JobContext job) {
            this.job = job;
            process = gpus.process(job.processes().rank);
            context = process.primaryContext(0);
            ipc = new CudaIpc(job, process, true, () -> nanos);
            bounce = new BounceClient(job);
        }

        /** Device memory of random bytes. */
        Memory buffer(int bytes) {
            return buffer(Allocator.PLAIN, bytes);
        }

        Memory buffer(Allocator allocator, int bytes) {
            byte[] contents = new byte[bytes];
            random.nextBytes(contents);
            long address = process.allocate(context, allocator, bytes);
            DeviceBytes.write(process, context, address, contents);
            return wrap(address, PointerCache.NO_STREAM);
        }

        Memory wrap(long address, long stream) {
            Memory span = new Memory();
            ipc.pointers.wrap(new CudaPointer(address, 0, Long.MAX_VALUE, stream), span);
            return span;
        }

        void free(Memory buffer) {
            process.free(context, Allocator.PLAIN, buffer.address());
        }

        byte[] read(Memory buffer) {
            return DeviceBytes.read(process, context, buffer.address(), (int) buffer.size());
        }

        Get get(Rank sender, Memory from, Memory into) {
            Registration exposure = sender.ipc.pathTo(job.processes().rank).expose(from, false);
            Get get = new Get();
            get.started = ipc.pathTo(sender.job.processes().rank)
                    .copy(Objects.requireNonNull(exposure).key(), into, false, () -> get.completions++);
            return get;
        }

        boolean poll() {
            boolean any = bounce.poll();
            return ipc.poll() || any;
        }
    }
}
