package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Objects;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import org.jspecify.annotations.Nullable;

/** Every wait and test, cancelling and freeing. Messages to self make it certain which requests are done. */
final class RequestCases extends Cases {
    public void nullAndInactiveRequestsAreDoneAndEmpty() {
        Request[] idle = {MPI.REQUEST_NULL, world.recvInit(null, 0, MPI.INT, left, 0)};
        for (Request request : idle) {
            for (Status status : Arrays.asList(request.waitStatus(), request.testStatus(), request.getStatus())) {
                assertStatus(status, MPI.ANY_SOURCE, MPI.ANY_TAG, 0);
            }
        }
        assertThat(Request.testAll(idle)).isTrue();
        assertThat(Request.waitAny(idle)).isEqualTo(MPI.UNDEFINED);
        assertThat(Request.testAny(idle)).isEqualTo(MPI.UNDEFINED);
        assertThat(indexes(Request.waitAnyStatus(idle), Request.testAnyStatus(idle)))
                .containsOnly(MPI.UNDEFINED);
        assertThat(Request.waitSome(idle)).isNull();
        assertThat(Request.testSome(idle)).isNull();
        assertThat(Request.waitSomeStatus(idle)).isNull();
        assertThat(Request.testSomeStatus(idle)).isNull();
        assertThat(idle[1].isNull()).isFalse();
        idle[1].free();
        assertThat(idle[1].isNull()).isTrue();
    }

    public void testsSayNotYet() {
        Request[] pending = receives(2);
        assertThat(pending[0].test()).isFalse();
        assertThat(pending[0].testStatus()).isNull();
        assertThat(pending[0].getStatus()).isNull();
        assertThat(Request.testAny(pending)).isEqualTo(MPI.UNDEFINED);
        assertThat(Request.testAnyStatus(pending)).isNull();
        assertThat(Request.testSome(pending)).isEmpty();
        assertThat(Request.testSomeStatus(pending)).isEmpty();
        deliver(0);
        assertThat(Request.testAll(pending)).isFalse();
        assertThat(Request.testAllStatus(pending)).isNull();
        assertThat(pending[0].isNull())
                .as("a testAll that fails completes nothing")
                .isFalse();
        deliver(1);
        Status[] statuses = pollFor(() -> Request.testAllStatus(pending));
        assertStatus(statuses[1], me, 1, 1);
        assertThat(pending).allMatch(Request::isNull);
    }

    public void theAnyCallsCompleteOneEach() {
        Request[] pending = receives(5);
        deliver(3);
        assertThat(Request.waitAny(pending)).isEqualTo(3);
        deliver(1);
        assertThat(Request.testAny(pending)).isEqualTo(1);
        deliver(4);
        assertThat(indexes(Request.testAnyStatus(pending))).containsExactly(4);
        deliver(2);
        Status status = Request.waitAnyStatus(pending);
        assertStatus(status, me, 2, 1);
        assertThat(status.getIndex()).isEqualTo(2);
        deliver(0);
        assertThat(indexes(Request.waitAllStatus(pending))).containsOnly(0);
    }

    public void theSomeCallsCompleteAllThatAreDone() {
        Request[] pending = receives(6);
        deliver(4, 1);
        assertThat(Request.waitSome(pending)).containsExactly(1, 4);
        deliver(2);
        assertThat(Request.testSome(pending)).containsExactly(2);
        deliver(0, 5);
        assertThat(indexes(Objects.requireNonNull(Request.waitSomeStatus(pending))))
                .containsExactly(0, 5);
        deliver(3);
        assertThat(indexes(Objects.requireNonNull(Request.testSomeStatus(pending))))
                .containsExactly(3);
    }

    public void waitAnyWakesForAnotherRank() {
        Request[] pending = {receives(1)[0], MPI.REQUEST_NULL, world.iRecv(null, 0, MPI.INT, left, 8)};
        world.send(null, 0, MPI.INT, right, 8);
        assertThat(Request.waitAny(pending)).isEqualTo(2);
        deliver(0);
        Request.waitAll(pending);
    }

    public void getStatusLeavesTheRequestActive() {
        Request receive = receives(1)[0];
        deliver(0);
        assertStatus(receive.getStatus(), me, 0, 1);
        assertThat(receive.isNull()).isFalse();
        assertStatus(receive.testStatus(), me, 0, 1);
        assertThat(receive.isNull()).isTrue();
        receive.free();
    }

    public void aCancelledReceiveTakesNoMessage() {
        Prequest receive = world.recvInit(new int[1], 1, MPI.INT, me, 0);
        receive.start();
        receive.cancel();
        assertThat(receive.waitStatus().isCancelled()).isTrue();
        receive.start();
        deliver(0);
        receive.cancel();
        Status status = receive.waitStatus();
        assertThat(status.isCancelled()).as("too late to cancel").isFalse();
        assertStatus(status, me, 0, 1);
    }

    public void aSendIsEitherCancelledOrDelivered() {
        Request send = world.iSend(dataOf(me, 1), 1, MPI.INT, right, 6);
        send.cancel();
        Request receive = world.iRecv(new int[1], 1, MPI.INT, left, 6);
        boolean[] cancelled = {send.waitStatus().isCancelled()};
        world.sendRecvReplace(cancelled, 1, MPI.BOOLEAN, right, 0, left, 0);
        if (cancelled[0]) {
            receive.cancel();
        }
        assertThat(receive.waitStatus().isCancelled()).isEqualTo(cancelled[0]);
    }

    public void aFreedSendStillArrives() {
        world.iSend(direct(dataOf(me, LARGE)), LARGE, MPI.INT, right, 0).free();
        System.gc();
        world.barrier();
        int[] got = new int[LARGE];
        world.recv(got, LARGE, MPI.INT, left, 0);
        assertThat(got).isEqualTo(dataOf(left, LARGE));
    }

    public void misusedRequestsAreErrors() {
        assertRaises(MPI.ERR_REQUEST, () -> Request.waitAll(new Request[1]));
        assertRaises(MPI.ERR_REQUEST, MPI.REQUEST_NULL::cancel);
        Prequest receive = world.recvInit(new int[1], 1, MPI.INT, me, 0);
        receive.start();
        assertRaises(MPI.ERR_REQUEST, receive::start);
        deliver(0);
        receive.free();
        assertRaises(MPI.ERR_REQUEST, receive::start);
    }

    /** Receives from this rank, each with its index as its tag. */
    private Request[] receives(int count) {
        Request[] requests = new Request[count];
        Arrays.setAll(requests, tag -> world.iRecv(new int[1], 1, MPI.INT, me, tag));
        return requests;
    }

    private void deliver(int... tags) {
        for (int tag : tags) {
            world.sSend(new int[] {tag}, 1, MPI.INT, me, tag);
        }
    }

    private static int[] indexes(@Nullable Status... statuses) {
        return ints(statuses.length, i -> Objects.requireNonNull(statuses[i]).getIndex());
    }
}
