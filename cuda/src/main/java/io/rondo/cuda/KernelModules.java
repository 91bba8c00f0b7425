package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/** The library's kernels in one context, each file of them loaded from its PTX on first use. */
final class KernelModules {
    private final Driver driver;
    private final long context;
    private final Map<String, Long> loaded = new HashMap<>();

    KernelModules(Driver driver, long context) {
        this.driver = driver;
        this.context = context;
    }

    /** The kernel of this name in {@code src/main/cuda/FILE.cu}. */
    long kernel(String file, String name) {
        long module = loaded.computeIfAbsent(file, missing -> driver.loadModule(context, ptx(missing)));
        return driver.kernel(context, module, name);
    }

    void close() {
        loaded.values().forEach(module -> driver.unloadModule(context, module));
    }

    static byte[] ptx(String file) {
        try (InputStream in = KernelModules.class.getResourceAsStream(file + ".ptx")) {
            if (in == null) {
                throw ErrorClass.INTERN.error("the jar lacks %s.ptx", file);
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
