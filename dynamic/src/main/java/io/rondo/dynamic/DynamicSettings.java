package io.rondo.dynamic;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.List;

/** The settings of ports and published names. */
public final class DynamicSettings {
    static final Setting<String> PORT_ADDRESS = new Setting<>(
            "port.address",
            Syntax.TEXT,
            "auto",
            "The address of this host on which ports listen. With auto it is all of them, under the host's name, or"
                    + " only the loopback address if UCX is not allowed or is kept to lo.");

    public static final Setting<String> NAME_FOLDER = new Setting<>(
            "name.folder",
            Syntax.TEXT,
            "auto",
            "Where published names are kept. With auto it is ~/.cache/rondo-names, or one in /tmp if that cannot be"
                    + " written.");

    public static final List<Setting<?>> ALL = List.of(PORT_ADDRESS, NAME_FOLDER);

    private DynamicSettings() {}
}
