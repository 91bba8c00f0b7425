package io.rondo.transport.ucx;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * What UCX has chosen for one connection, each as transport/device. That may be TCP on a host with a better adapter, if
 * the peer has none or lies on another fabric.
 *
 * @param messages the lanes of active messages
 * @param bulk the lanes that read and write large buffers
 */
record Lanes(List<String> messages, List<String> bulk) {
    private static final Pattern LANE = Pattern.compile("lane\\[\\d+]: +\\d+:(\\S+/\\S+)\\.\\d+ (.*)");

    /** Reads what UCX prints about an endpoint, since 1.13 has no call that tells. */
    static Lanes parse(String printed) {
        List<MatchResult> lanes = LANE.matcher(printed).results().toList();
        return new Lanes(withRole(lanes, "am(_bw#\\d+)?"), withRole(lanes, "rma_bw#\\d+"));
    }

    /** True also if UCX has described the lanes in a form that is not known here. */
    boolean mayUseTcp() {
        return messages.isEmpty() || UcxContext.hasTcp(messages);
    }

    boolean hasRdma() {
        return UcxContext.hasRdma(bulk);
    }

    @Override
    public String toString() {
        return String.join(", ", messages)
                + (bulk.isEmpty() || bulk.equals(messages) ? "" : "; large buffers " + String.join(", ", bulk));
    }

    private static List<String> withRole(List<MatchResult> lanes, String role) {
        return lanes.stream()
                .filter(lane -> lane.group(2).matches(".* " + role + "( .*)?"))
                .map(lane -> lane.group(1))
                .distinct()
                .toList();
    }
}
