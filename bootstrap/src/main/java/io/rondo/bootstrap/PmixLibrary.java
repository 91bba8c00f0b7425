package io.rondo.bootstrap;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Finds libpmix. The launcher does not say where its own is, yet that one is sure to suit it. */
final class PmixLibrary {
    private static final String SONAME = "libpmix.so.2";

    private PmixLibrary() {}

    static void load(Settings settings) {
        String chosen = settings.get(BootstrapSettings.PMIX_LIBRARY);
        StringJoiner failures = new StringJoiner("; ");
        for (String file : chosen.equals("auto") ? candidates() : List.of(chosen)) {
            String failure = Pmix.load(file);
            if (failure == null) {
                return;
            }
            failures.add(failure);
        }
        throw ErrorClass.OTHER.error(
                "the launcher speaks PMIx, but no PMIx library loads (%s); install one, or set %s to its path",
                failures, BootstrapSettings.PMIX_LIBRARY.variable());
    }

    private static List<String> candidates() {
        List<String> files = new ArrayList<>();
        for (int pid : ProcessTree.ancestors()) {
            String mapped = ProcessTree.mappedFile(pid, "libpmix.so");
            if (!mapped.isEmpty()) {
                return List.of(mapped, SONAME);
            }
            addFromPrefix(pid, files);
        }
        files.add(SONAME);
        return files;
    }

    private static void addFromPrefix(int pid, List<String> files) {
        try {
            File program = new File("/proc/" + pid + "/exe").getCanonicalFile();
            File library = new File(program.getParentFile(), "../lib/" + SONAME);
            if (library.isFile()) {
                files.add(library.getPath());
            }
        } catch (IOException e) {
            // The process is another user's; the remaining candidates may do.
        }
    }
}
