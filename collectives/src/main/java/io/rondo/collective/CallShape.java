package io.rondo.collective;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that a schedule depends on: a call's arguments, apart from where its buffers are and which operation it applies. */
final class CallShape {
    private final CollectiveKind kind;
    private final int root;
    private final boolean commutative;
    private final boolean onDevice;
    private final Arguments.Overlap overlap;
    private final @Nullable Neighbors neighbors;
    private final SideShape send;
    private final SideShape receive;

    CallShape(Arguments arguments) {
        kind = arguments.kind;
        root = arguments.root;
        commutative = arguments.isCommutative();
        onDevice = arguments.onDevice();
        overlap = arguments.overlap();
        neighbors = arguments.neighbors;
        send = new SideShape(arguments.send);
        receive = new SideShape(arguments.receive);
    }

    boolean fits(Arguments arguments) {
        return kind == arguments.kind
                && root == arguments.root
                && receive.fits(arguments.receive)
                && send.fits(arguments.send)
                && commutative == arguments.isCommutative()
                && onDevice == arguments.onDevice()
                && overlap == arguments.overlap()
                && Objects.equals(neighbors, arguments.neighbors);
    }

    /** Layouts are compared by identity: equal ones that are different objects only cost another schedule. */
    @SuppressWarnings("ReferenceEquality")
    private static final class SideShape {
        private final @Nullable Layout layout;
        private final long count;
        private final int @Nullable [] counts;
        private final int @Nullable [] displacements;
        private final Layout @Nullable [] layouts;

        SideShape(Side side) {
            layout = side.buffer == null ? null : side.buffer.layout();
            count = side.whole().count();
            counts = side.counts == null ? null : side.counts.clone();
            displacements = side.displacements == null ? null : side.displacements.clone();
            layouts = side.layouts == null ? null : side.layouts.clone();
        }

        boolean fits(Side side) {
            Payload buffer = side.buffer;
            return (buffer == null ? layout == null : layout == buffer.layout() && count == buffer.count())
                    && Arrays.equals(counts, side.counts)
                    && Arrays.equals(displacements, side.displacements)
                    && Arrays.equals(layouts, side.layouts);
        }
    }
}
