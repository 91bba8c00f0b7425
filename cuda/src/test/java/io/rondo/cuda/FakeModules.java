package io.rondo.cuda;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The modules that a {@link FakeProcess} has loaded, and the kernels that it has found in them. */
final class FakeModules {
    /** By handle: a module's PTX, or a kernel's name. */
    private final List<String> texts = new ArrayList<>();

    synchronized long load(byte[] ptx) {
        texts.add(new String(ptx, StandardCharsets.US_ASCII));
        return texts.size() - 1L;
    }

    synchronized void unload(long module) {
        texts.set((int) module, "");
    }

    synchronized long kernel(long module, String name) {
        FakeKernels.require(texts.get((int) module).contains(".entry " + name + "("), "the PTX has no kernel " + name);
        texts.add(name);
        return texts.size() - 1L;
    }

    synchronized String nameOf(long kernel) {
        return texts.get((int) kernel);
    }
}
