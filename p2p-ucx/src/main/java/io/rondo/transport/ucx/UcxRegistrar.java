package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import java.util.concurrent.CompletableFuture;

/**
 * Registers the program's memory with UCX, for the {@link RegistrationCache}.
 *
 * <p>A UCX with CUDA support would also pin host memory with CUDA. That must not happen: once the collector had freed the
 * buffer, the program's own copies from whatever came to lie at its address would read the old pages. From 1.16 UCX
 * refrains on a thread that has no CUDA context. With an earlier one such memory is not kept.
 */
final class UcxRegistrar implements RegistrationCache.Registrar {
    private static final Runtime.Version FIRST_TO_NEED_A_CONTEXT = Runtime.Version.parse("1.16");
    private static final long DEFAULT_LIMIT = 16L << 30;
    private static final String LOCKED_MEMORY = "Max locked memory";

    private final long context;
    private final boolean knowsCuda;

    private UcxRegistrar(long context) {
        this.context = context;
        knowsCuda = Ucp.supportsCuda(context);
    }

    static RegistrationCache newCache(UcxContext context, Settings settings) {
        long automatic = UcxContext.hasRdma(context.resources())
                ? limitUnder(Linux.findLine("/proc/self/limits", '\n', LOCKED_MEMORY, true))
                : DEFAULT_LIMIT;
        return new RegistrationCache(
                new UcxRegistrar(context.handle()),
                settings.get(UcxSettings.REGISTRATION_CACHE).orElse(automatic));
    }

    /** Leaves half of {@code ulimit -l}, given as its line in {@code /proc}, for what UCX pins itself. */
    static long limitUnder(String line) {
        String soft = line.replace(LOCKED_MEMORY, "").strip().split(" ", -1)[0];
        return soft.matches("\\d{1,18}") ? Math.min(DEFAULT_LIMIT, Long.parseLong(soft) / 2) : DEFAULT_LIMIT;
    }

    @Override
    public long register(Memory whole) {
        long address = whole.address();
        long bytes = whole.size();
        boolean onHost = !whole.onDevice();
        long result;
        if (whole.owner() instanceof DeviceRegion region) {
            result = region.call(() -> Ucp.register(context, address, bytes, onHost));
        } else if (!knowsCuda) {
            result = Ucp.register(context, address, bytes, true);
        } else if (UcxContext.isAtLeast(FIRST_TO_NEED_A_CONTEXT)) {
            result = CompletableFuture.supplyAsync(
                            () -> Ucp.register(context, address, bytes, true),
                            task -> new Thread(task, "rondo-register").start())
                    .join();
        } else {
            return RegistrationCache.NONE;
        }
        return Math.max(result, RegistrationCache.NONE);
    }

    @Override
    public void unregister(long registration) {
        Ucp.unregister(context, registration);
    }
}
