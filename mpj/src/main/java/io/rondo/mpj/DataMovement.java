package io.rondo.mpj;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The collectives that only move data. Programs may give a receive count that is larger than what is sent, which the core
 * does not allow, so for primitives the senders first announce their sizes. Each block of objects travels as one value.
 */
final class DataMovement {
    private DataMovement() {}

    static void bcast(mpi.Comm comm, Blocks own, int root) {
        boolean atRoot = comm.getRank() == root;
        if (own.holdsObjects()) {
            Object slots = comm.bcastObject(atRoot ? own.extract(0) : null, root);
            if (!atRoot) {
                own.insert(0, slots);
            }
            return;
        }
        int[] size = atRoot ? own.openToSend().sizes : new int[1];
        comm.bcast(size, 1, mpi.MPI.INT, root);
        comm.bcast((atRoot ? own : own.openToReceive(size)).data, size[0], own.type.base.core, root);
        if (!atRoot) {
            own.deliver();
        }
    }

    static void gather(mpi.Comm comm, Blocks own, Blocks all, int root) {
        if (own.holdsObjects()) {
            insertAll(all, comm.gatherObject(own.extract(0), root));
            return;
        }
        int[] sizes = new int[all.length()];
        comm.gather(own.openToSend().sizes, 1, mpi.MPI.INT, sizes, 1, mpi.MPI.INT, root);
        all.openToReceive(sizes);
        comm.gatherv(own.data, own.sizes[0], own.type.base.core, all.data, sizes, all.starts, all.type.base.core, root);
        all.deliver();
    }

    static void scatter(mpi.Comm comm, Blocks all, Blocks own, int root) {
        if (own.holdsObjects()) {
            own.insert(0, comm.scatterObject(extractAll(all), root));
            return;
        }
        int[] size = new int[1];
        comm.scatter(all.openToSend().sizes, 1, mpi.MPI.INT, size, 1, mpi.MPI.INT, root);
        own.openToReceive(size);
        comm.scatterv(all.data, all.sizes, all.starts, all.type.base.core, own.data, size[0], own.type.base.core, root);
        own.deliver();
    }

    static void allGather(mpi.Comm comm, Blocks own, Blocks all) {
        if (own.holdsObjects()) {
            insertAll(all, comm.allGatherObject(own.extract(0)));
            return;
        }
        int[] sizes = new int[all.length()];
        comm.allGather(own.openToSend().sizes, 1, mpi.MPI.INT, sizes, 1, mpi.MPI.INT);
        if (areEqual(sizes)) {
            // All ranks see this alike, and the core is several times faster at it.
            all.openBackToBack(sizes);
            comm.allGather(own.data, sizes[0], own.type.base.core, all.data, sizes[0], all.type.base.core);
        } else {
            all.openToReceive(sizes);
            comm.allGatherv(
                    own.data, own.sizes[0], own.type.base.core, all.data, sizes, all.starts, all.type.base.core);
        }
        all.deliver();
    }

    static void allToAll(mpi.Comm comm, Blocks out, Blocks in) {
        if (out.holdsObjects()) {
            List<Object> sent = extractAll(out);
            List<Object> received = new ArrayList<>();
            for (int root = 0; root < in.length(); root++) {
                received.add(comm.scatterObject(sent, root));
            }
            insertAll(in, received);
            return;
        }
        int[] sizes = new int[in.length()];
        comm.allToAll(out.openToSend().sizes, 1, mpi.MPI.INT, sizes, 1, mpi.MPI.INT);
        in.openToReceive(sizes);
        comm.allToAllv(
                out.data, out.sizes, out.starts, out.type.base.core, in.data, sizes, in.starts, in.type.base.core);
        in.deliver();
    }

    private static boolean areEqual(int[] sizes) {
        return Arrays.equals(sizes, 1, sizes.length, sizes, 0, sizes.length - 1);
    }

    private static List<Object> extractAll(Blocks blocks) {
        List<Object> parts = new ArrayList<>();
        for (int block = 0; block < blocks.length(); block++) {
            parts.add(blocks.extract(block));
        }
        return parts;
    }

    private static void insertAll(Blocks blocks, List<Object> parts) {
        for (int block = 0; block < parts.size(); block++) {
            blocks.insert(block, parts.get(block));
        }
    }
}
