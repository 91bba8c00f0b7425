package io.rondo.inspect;

import io.rondo.bench.RankAccess;
import io.rondo.runtime.Rank;
import io.rondo.transport.ucx.UcxTransport;
import java.util.List;

/** What the UCX of this host says about itself. */
public final class UcxInfo {
    private UcxInfo() {}

    public static boolean lacksCuda() {
        return lacksCuda(description());
    }

    static boolean lacksCuda(List<String> description) {
        return description.contains("CUDA support: no");
    }

    static List<String> description() {
        return UcxTransport.describe(RankAccess.inside(Rank::settings));
    }
}
