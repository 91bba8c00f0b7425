package io.rondo.tune;

import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.transport.TransportKind;
import java.util.Locale;

/** The messages that one row of the protocol table governs, and the keys of the settings for just those. */
record MessageClass(PeerClass peers, MemoryPair pair) {
    Route routeIn(ProtocolTable table) {
        return table.route(peers, pair);
    }

    boolean isUcx() {
        return peers.transport() == TransportKind.UCX;
    }

    String thresholdKey() {
        return narrow("rndv.thresh");
    }

    String schemeKey() {
        return narrow("rndv.scheme");
    }

    String fragmentKey() {
        return narrow("fragment.size");
    }

    @Override
    public String toString() {
        return pair.description() + " over " + peers.transport();
    }

    private String narrow(String key) {
        return key + "." + peers.transport() + "." + pair.name().toLowerCase(Locale.ROOT);
    }
}
