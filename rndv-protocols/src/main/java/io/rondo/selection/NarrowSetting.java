package io.rondo.selection;

import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A setting with narrower forms for one transport, and for one transport and memory pair: {@code rndv.thresh}, {@code
 * rndv.thresh.shm} and {@code rndv.thresh.shm.hd}.
 */
record NarrowSetting<T>(Setting<T> general) {
    private static final List<TransportKind> TRANSPORTS = List.of(TransportKind.SHM, TransportKind.UCX);

    List<Setting<T>> forms() {
        List<Setting<T>> forms = new ArrayList<>(List.of(general));
        for (TransportKind transport : TRANSPORTS) {
            forms.add(form(transport));
            for (MemoryPair pair : MemoryPair.values()) {
                forms.add(form(transport, pair));
            }
        }
        return forms;
    }

    /** The form that was given in the strongest place; of several given in the same place, the narrowest. */
    Setting<T> inForce(Settings settings, TransportKind transport, MemoryPair pair) {
        Setting<T> chosen = general;
        if (settings.hasOwn() && TRANSPORTS.contains(transport)) {
            for (Setting<T> narrower : List.of(form(transport), form(transport, pair))) {
                if (!settings.given(chosen)
                        .origin()
                        .overrides(settings.given(narrower).origin())) {
                    chosen = narrower;
                }
            }
        }
        return chosen;
    }

    private Setting<T> form(TransportKind transport) {
        return form("." + transport, "peers reached over " + transport);
    }

    private Setting<T> form(TransportKind transport, MemoryPair pair) {
        String suffix = "." + transport + "." + pair.name().toLowerCase(Locale.ROOT);
        return form(suffix, pair.description() + " messages over " + transport);
    }

    private Setting<T> form(String suffix, String scope) {
        String help = general.variable() + " for " + scope + ".";
        return new Setting<>(general.key() + suffix, general.syntax(), general.defaultText(), help);
    }
}
