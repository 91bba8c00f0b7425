package io.rondo.selection;

import io.rondo.config.ByteSize;
import io.rondo.config.Syntax;
import java.util.Locale;

/** Rendezvous schemes by message size, written {@code get} or {@code pipeline,256k:split}. */
public final class Schemes {
    static final Syntax<Schemes> SYNTAX =
            new Syntax<>("get, put, split or pipeline, or several by rising size as in pipeline,256k:get") {

                @Override
                public Schemes parse(String text) {
                    String[] parts = text.split(",", -1);
                    long[] starts = new long[parts.length];
                    Protocol[] schemes = new Protocol[parts.length];
                    for (int i = 0; i < parts.length; i++) {
                        int colon = parts[i].indexOf(':');
                        starts[i] = colon < 0 ? 0 : ByteSize.parse(parts[i].substring(0, colon));
                        schemes[i] = Protocol.valueOf(
                                parts[i].substring(colon + 1).strip().toUpperCase(Locale.ROOT));
                        if (schemes[i] == Protocol.EAGER || (i == 0 ? starts[i] != 0 : starts[i] <= starts[i - 1])) {
                            throw new IllegalArgumentException();
                        }
                    }
                    return new Schemes(starts, schemes);
                }
            };

    private final long[] starts;
    private final Protocol[] schemes;

    private Schemes(long[] starts, Protocol[] schemes) {
        this.starts = starts;
        this.schemes = schemes;
    }

    public Protocol at(long bytes) {
        int range = starts.length - 1;
        while (starts[range] > bytes) {
            range--;
        }
        return schemes[range];
    }

    /** The sizes at which a scheme begins, from 0 up. */
    public long[] starts() {
        return starts.clone();
    }

    Schemes replace(Protocol unusable, Protocol standIn) {
        Protocol[] replaced = schemes.clone();
        for (int i = 0; i < replaced.length; i++) {
            replaced[i] = replaced[i] == unusable ? standIn : replaced[i];
        }
        return new Schemes(starts, replaced);
    }
}
