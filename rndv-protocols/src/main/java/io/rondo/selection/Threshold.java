package io.rondo.selection;

import io.rondo.config.ByteSize;
import io.rondo.config.Syntax;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A rendezvous threshold as a user wrote it: one size, or one within a node and one between nodes. Empty is auto. */
record Threshold(Optional<Long> intra, Optional<Long> inter) {
    static final Syntax<Threshold> SYNTAX =
            new Syntax<>("auto, inf, a size such as 0, 8192, 8k or 8KiB, or two of those as in intra:8k,inter:64k") {
                /** As in UCX, a size without a scope serves the scopes not named. Two such are refused: 65,536 is no list. */
                @Override
                public Threshold parse(String text) {
                    Map<String, Optional<Long>> sizes = new HashMap<>();
                    for (String part : text.split(",", -1)) {
                        int colon = part.indexOf(':');
                        String scope = colon < 0
                                ? ""
                                : part.substring(0, colon).strip().toLowerCase(Locale.ROOT);
                        boolean known = colon < 0 || scope.equals("intra") || scope.equals("inter");
                        Optional<Long> size = size(part.substring(colon + 1).strip());
                        if (!known || sizes.put(scope, size) != null) {
                            throw new IllegalArgumentException();
                        }
                    }
                    Optional<Long> general = sizes.getOrDefault("", Optional.empty());
                    return new Threshold(sizes.getOrDefault("intra", general), sizes.getOrDefault("inter", general));
                }
            };

    private static final Syntax<Optional<Long>> SIZE =
            Syntax.bytes(0, ByteSize.INFINITE).orAuto();

    Optional<Long> of(PeerClass peers) {
        return peers.isLocal() ? intra : inter;
    }

    /** UCX reads an unsigned number, in which its codes for inf and auto are -1 and -2. */
    private static Optional<Long> size(String text) {
        return SIZE.parse(
                switch (text) {
                    case "-1" -> "inf";
                    case "-2" -> "auto";
                    default -> text.startsWith("+") ? text.substring(1) : text;
                });
    }
}
