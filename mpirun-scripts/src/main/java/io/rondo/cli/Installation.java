package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** The distribution that this command was started from. */
final class Installation {
    static final String JCUDA_NATIVES = "lib/jcuda-natives.jar";
    private static final String JCUDA = "lib/jcuda.jar";

    private Installation() {}

    static File file(String relativePath) {
        String home = System.getProperty("rondo.home");
        if (home == null) {
            throw ErrorClass.OTHER.error("the property rondo.home is not set; start this command as bin/rondo");
        }
        return new File(home, relativePath).getAbsoluteFile();
    }

    static File library() {
        return file("lib/rondo-mpi.jar");
    }

    /**
     * A program's own class path with ours around it. The library leads, so that it wins over another package
     * {@code mpi}; JCuda trails, so that a program can bring its own release. Without its jar of natives, JCuda has only
     * those on the library path, and unpacks nothing.
     */
    static String classPathAround(List<String> own, boolean withNatives) {
        List<String> entries = new ArrayList<>();
        entries.add(library().getPath());
        entries.addAll(own);
        for (String jar : withNatives ? List.of(JCUDA, JCUDA_NATIVES) : List.of(JCUDA)) {
            if (file(jar).isFile()) {
                entries.add(file(jar).getPath());
            }
        }
        return String.join(File.pathSeparator, entries);
    }
}
