package io.rondo.selection;

import io.rondo.config.ByteSize;
import io.rondo.config.Syntax;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A rendezvous threshold as a user wrote it: one size, or one within a node and one between nodes. Empty is auto. */
record Threshold(Optional<Long> intra, Optional<Long> inter) {
    static final Syntax<Threshold> SYNTAX = new Syntax<>(
            "auto, inf, a size such as 0, 8192, 8k or 8KiB, or two of those as in intra:8k,inter:64k",
            Threshold::parse);

    private static final Syntax<Optional<Long>> SIZE =
            Syntax.bytes(0, ByteSize.INFINITE).orAuto();

    Optional<Long> of(PeerClass peers) {
        return peers.isLocal() ? intra : inter;
    }

    private static Threshold parse(String text) {
        if (!text.contains(":")) {
            Optional<Long> size = SIZE.parser().apply(text);
            return new Threshold(size, size);
        }
        Map<String, Optional<Long>> sizes = new HashMap<>();
        for (String part : text.split(",", -1)) {
            String[] words = part.split(":", 2);
            String scope = words[0].strip().toLowerCase(Locale.ROOT);
            if (words.length < 2
                    || !List.of("intra", "inter").contains(scope)
                    || sizes.put(scope, SIZE.parser().apply(words[1].strip())) != null) {
                throw new IllegalArgumentException();
            }
        }
        return new Threshold(
                sizes.getOrDefault("intra", Optional.empty()), sizes.getOrDefault("inter", Optional.empty()));
    }
}
