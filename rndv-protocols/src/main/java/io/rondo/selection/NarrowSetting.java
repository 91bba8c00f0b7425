package io.rondo.selection;

import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.transport.TransportKind;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A setting with narrower forms for one transport, and for one transport and memory pair: {@code rndv.thresh}, {@code
 * rndv.thresh.shm} and {@code rndv.thresh.shm.hd}.
 */
final class NarrowSetting<T> {
    private static final List<TransportKind> TRANSPORTS = List.of(TransportKind.SHM, TransportKind.UCX);

    private final Setting<T> general;
    private final Map<String, Setting<T>> forms = new LinkedHashMap<>();

    NarrowSetting(Setting<T> general) {
        this.general = general;
        forms.put("", general);
        for (TransportKind transport : TRANSPORTS) {
            declare(suffix(transport), "peers reached over " + transport);
            for (MemoryPair pair : MemoryPair.values()) {
                declare(suffix(transport, pair), pair.description() + " messages over " + transport);
            }
        }
    }

    Collection<Setting<T>> forms() {
        return forms.values();
    }

    /** The form that was given in the strongest place; of several given in the same place, the narrowest. */
    Setting<T> inForce(Settings settings, TransportKind transport, MemoryPair pair) {
        Setting<T> chosen = general;
        for (String suffix : List.of(suffix(transport), suffix(transport, pair))) {
            Setting<T> narrower = forms.getOrDefault(suffix, chosen);
            if (!settings.given(chosen)
                    .origin()
                    .overrides(settings.given(narrower).origin())) {
                chosen = narrower;
            }
        }
        return chosen;
    }

    private void declare(String suffix, String scope) {
        String help = general.variable() + " for " + scope + ".";
        forms.put(suffix, new Setting<>(general.key() + suffix, general.syntax(), general.defaultText(), help));
    }

    private static String suffix(TransportKind transport) {
        return "." + transport;
    }

    private static String suffix(TransportKind transport, MemoryPair pair) {
        return suffix(transport) + "." + pair.name().toLowerCase(Locale.ROOT);
    }
}
