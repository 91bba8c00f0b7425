package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;

/** Errors under {@code ERRORS_RETURN}: their classes, their texts, and that the library works on after them. */
final class ErrorCases extends Cases {
    private final int[] one = new int[1];

    public void badArgumentsHaveTheirClasses() {
        assertRaises(MPI.ERR_RANK, () -> world.send(one, 1, MPI.INT, MPI.ANY_SOURCE, 0));
        assertRaises(MPI.ERR_RANK, () -> world.iProbe(size, 0));
        assertRaises(MPI.ERR_TAG, () -> world.iSend(one, 1, MPI.INT, right, MPI.ANY_TAG));
        assertRaises(MPI.ERR_TAG, () -> world.recvInit(one, 1, MPI.INT, left, -2));
        assertRaises(MPI.ERR_COUNT, () -> world.recv(one, -1, MPI.INT, MPI.PROC_NULL, 0));
        assertRaises(MPI.ERR_TYPE, () -> world.send(one, 1, MPI.DATATYPE_NULL, right, 0));
        assertRaises(MPI.ERR_TYPE, () -> world.bcast(one, 1, Datatype.createContiguous(1, MPI.INT), 0));
        assertRaises(MPI.ERR_ROOT, () -> world.reduce(one, 1, MPI.INT, MPI.SUM, MPI.ROOT));
        assertRaises(MPI.ERR_OP, () -> world.scan(one, 1, MPI.FLOAT, MPI.BOR));
        assertRaises(MPI.ERR_COUNT, () -> world.allGatherv(one, new int[size - 1], new int[size], MPI.INT));
        assertRaises(MPI.ERR_COUNT, () -> world.gatherv(one, 1, MPI.INT, me));
        assertRaises(MPI.ERR_ARG, () -> world.scatterv(one, new int[size], new int[size], MPI.INT, right));
        assertRaises(MPI.ERR_TOPOLOGY, () -> world.neighborAllGather(one, 1, MPI.INT, one, 1, MPI.INT));
        assertRaises(MPI.ERR_ARG, () -> world.split(-1, 0));
        assertRaises(MPI.ERR_COMM, world::free);
    }

    public void aMessageNamesTheCallTheRankThePeerAndTheTag() {
        MPIException error = assertRaises(MPI.ERR_RANK, () -> world.sSend(one, 1, MPI.INT, 99, 42));
        assertThat(error.getErrorCode()).isEqualTo(MPI.ERR_RANK);
        assertThat(error)
                .hasMessageStartingWith("MPI_ERR_RANK: sSend to rank 99 with tag 42")
                .hasMessageContaining("MPI_COMM_WORLD (rank " + me + " of " + size + ")");
    }

    public void truncationFillsOnlyTheCountAndLeavesThePairUsable() {
        for (int count : new int[] {3, LARGE}) {
            int[] got = new int[count];
            Request send = world.iSend(dataOf(me, count), count, MPI.INT, right, 5);
            assertThat(assertRaises(MPI.ERR_TRUNCATE, () -> world.recv(got, count - 1, MPI.INT, left, 5)))
                    .hasMessageContainingAll("recv", "tag 5", "" + 4 * count, "" + 4 * (count - 1));
            send.waitFor();
            assertThat(got[count - 1]).isZero();
            assertStatus(pass(one, 1, MPI.INT, got, count, MPI.INT), left, 0, 1);
        }
    }

    public void oneFailureAmongSeveralIsInStatusAndCompletesThemAll() {
        Request[] requests = {
            world.iRecv(one, 1, MPI.INT, left, 3), world.iSend(dataOf(me, 2), 2, MPI.INT, right, 3),
        };
        assertThat(pollFor(requests[0]::getStatus).getError()).isEqualTo(MPI.ERR_TRUNCATE);
        assertThat(assertRaises(MPI.ERR_IN_STATUS, () -> Request.waitAll(requests)))
                .hasMessageContainingAll("request 0", "MPI_ERR_TRUNCATE", "tag 3");
        assertThat(requests).allMatch(Request::isNull);
    }

    public void aFailedBufferedSendBlocksNothing() {
        assertRaises(MPI.ERR_BUFFER, () -> world.bSend(one, 1, MPI.INT, right, 0));
        assertRaises(MPI.ERR_BUFFER, MPI::detachBuffer);
        MPI.attachBuffer(new byte[MPI.BSEND_OVERHEAD + 4]);
        assertRaises(MPI.ERR_BUFFER, () -> MPI.attachBuffer(new byte[1]));
        assertRaises(MPI.ERR_BUFFER, () -> world.ibSend(new int[LARGE], LARGE, MPI.INT, right, 0));
        world.bSend(one, 1, MPI.INT, right, 0);
        assertStatus(world.recv(one, 1, MPI.INT, left, 0), left, 0, 1);
        MPI.detachBuffer();
    }

    public void newCommunicatorsInheritTheHandlerAndNullOnesUseTheWorlds() {
        Intracomm child = world.split(0, 0);
        assertThat(child.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
        assertThat(MPI.COMM_SELF.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
        child.callErrhandler(MPI.ERR_OTHER);
        child.setErrhandler(MPI.ERRORS_ARE_FATAL);
        child.free();
        assertRaises(MPI.ERR_COMM, child::getRank);
        assertRaises(MPI.ERR_COMM, child::barrier);
        assertRaises(MPI.ERR_COMM, child::free);
        child.close();
    }

    public void whatAUserFunctionThrowsReachesTheCaller() {
        Op broken = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        throw new IllegalStateException("broken");
                    }
                },
                true);
        assertThatThrownBy(() -> Comm.reduceLocal(one, new int[1], 1, MPI.INT, broken))
                .hasMessage("broken");
        try (Intracomm pair = world.split(me < 2 ? 0 : MPI.UNDEFINED, 0)) {
            if (me == 0) {
                pair.reduce(one, 1, MPI.INT, broken, 1);
            } else if (me == 1) {
                assertThatThrownBy(() -> pair.reduce(one, 1, MPI.INT, broken, 1))
                        .hasMessage("broken");
            }
        }
    }
}
