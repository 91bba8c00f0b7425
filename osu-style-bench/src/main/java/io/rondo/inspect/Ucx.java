package io.rondo.inspect;

import io.rondo.bench.Insight;
import io.rondo.runtime.Rank;
import io.rondo.transport.ucx.UcxTransport;
import java.util.List;

/** What the UCX of this host says about itself. */
public final class Ucx {
    private Ucx() {}

    public static boolean lacksCuda() {
        return lacksCuda(description());
    }

    static boolean lacksCuda(List<String> description) {
        return description.contains("CUDA support: no");
    }

    static List<String> description() {
        return UcxTransport.describe(Insight.inside(Rank::settings));
    }
}
