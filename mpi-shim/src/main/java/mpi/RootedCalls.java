package mpi;

import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.progress.Operation;
import org.jspecify.annotations.Nullable;

/** The collectives of {@link Comm} that move data to or from a root. Each looks only at the arguments it needs. */
final class RootedCalls {
    private RootedCalls() {}

    static Operation bcast(CollectiveCall call, Communicator on) {
        Payload data = isRoot(on, call.root) ? call.send.whole() : isLeaf(on, call.root) ? call.receive.whole() : null;
        return on.team().bcast(data, call.root);
    }

    static Operation gather(CollectiveCall call, Communicator on) {
        if (!isRoot(on, call.root)) {
            return on.team().gather(ownBlock(on, call.root, call.send.orElse(call.receive)), null, call.root);
        }
        Payload send = ownBlock(on, call.root, call.send);
        return on.team().gather(send, call.receive.blocks(on.remote().size()), call.root);
    }

    static Operation gatherv(CollectiveCall call, Communicator on) {
        boolean atRoot = isRoot(on, call.root);
        Payload send = ownBlock(on, call.root, call.send);
        if (!atRoot) {
            return on.team().gatherv(send, null, null, null, call.root);
        }
        Payload receive = call.receive.variedBlocks(on.remote().size());
        return on.team().gatherv(send, receive, call.receive.counts, call.receive.displacements, call.root);
    }

    static Operation scatter(CollectiveCall call, Communicator on) {
        if (!isRoot(on, call.root)) {
            return on.team().scatter(null, ownBlock(on, call.root, call.receive.orElse(call.send)), call.root);
        }
        Payload send = call.send.blocks(on.remote().size());
        return on.team().scatter(send, ownBlock(on, call.root, call.receive), call.root);
    }

    static Operation scatterv(CollectiveCall call, Communicator on) {
        if (!isRoot(on, call.root)) {
            return on.team().scatterv(null, null, null, ownBlock(on, call.root, call.receive), call.root);
        }
        Payload send = call.send.variedBlocks(on.remote().size());
        Payload receive = ownBlock(on, call.root, call.receive);
        return on.team().scatterv(send, call.send.counts, call.send.displacements, receive, call.root);
    }

    /** Checks the root, and returns whether this rank is it. */
    static boolean isRoot(Communicator on, int root) {
        boolean ourGroup = on.isInter() && (root == MPI.ROOT || root == MPI.PROC_NULL);
        if (!ourGroup && (root < 0 || root >= on.remote().size())) {
            throw ErrorClass.ROOT.error(
                    "there is no rank %d among %d", root, on.remote().size());
        }
        return root == (on.isInter() ? MPI.ROOT : on.rank());
    }

    /** Whether this rank has a block of its own to move. The root has none if it works in place or across a bridge. */
    static boolean hasBlock(Communicator on, int root, boolean gaveBuffer) {
        return isLeaf(on, root) || (!on.isInter() && gaveBuffer);
    }

    static String spell(int root) {
        return root == MPI.ROOT ? "ROOT" : root == MPI.PROC_NULL ? "PROC_NULL" : Integer.toString(root);
    }

    private static @Nullable Payload ownBlock(Communicator on, int root, Operand own) {
        if (!hasBlock(on, root, own.buffer != null)) {
            return null;
        }
        if (!own.isGiven()) {
            throw ErrorClass.ARG.error("only the root can work in place: this rank must describe its own block");
        }
        return own.whole();
    }

    private static boolean isLeaf(Communicator on, int root) {
        return on.isInter() ? root >= 0 : root != on.rank();
    }
}
