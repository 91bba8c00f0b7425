package io.rondo.bootstrap;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.List;

/** The settings of start-up. */
public final class BootstrapSettings {
    static final Setting<String> PMIX_LIBRARY = new Setting<>(
            "pmix.library",
            Syntax.TEXT,
            "auto",
            "The libpmix file through which ranks reach mpirun. With auto it is the launcher's own, or else the"
                    + " system's.");

    public static final List<Setting<?>> ALL = List.of(PMIX_LIBRARY);

    private BootstrapSettings() {}
}
