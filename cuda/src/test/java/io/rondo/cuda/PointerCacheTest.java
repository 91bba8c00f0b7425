package io.rondo.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.memory.Memory;
import org.junit.jupiter.api.Test;

class PointerCacheTest {
    @Test
    void memoryWithoutAContextRetainsThePrimaryOneOnceAndNotForEachMessage() {
        try (FakeGpus gpus = FakeGpus.running(1)) {
            FakeProcess cuda = gpus.process(0);
            long context = cuda.primaryContext(0);
            int before = cuda.retains;
            try (PointerCache pointers = new PointerCache(cuda, allocation -> {})) {
                for (int message = 0; message < 10; message++) {
                    long address = cuda.allocate(context, Allocator.POOL, 1000);
                    pointers.wrap(new CudaPointer(address, 0, 1000, PointerCache.NO_STREAM), new Memory());
                }
            }

            assertThat(cuda.retains - before).isEqualTo(1);
        }
    }
}
