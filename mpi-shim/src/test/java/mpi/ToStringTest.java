package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ToStringTest extends RunningLibrary {
    private final Intracomm world = MPI.COMM_WORLD;

    @Test
    void constantsShowTheirNames() {
        assertThat(MPI.DOUBLE_INT + " " + MPI.SUM + " " + MPI.ERRORS_ABORT + " " + MPI.DATATYPE_NULL)
                .isEqualTo("MPI.DOUBLE_INT MPI.SUM MPI.ERRORS_ABORT MPI.DATATYPE_NULL");
    }

    @Test
    void communicatorsShowTheirShapeUntilTheyAreFreed() {
        assertThat(world).hasToString("Intracomm[MPI_COMM_WORLD, rank 0 of 1]");
        assertThat(world.getGroup()).hasToString("Group[world ranks [0]]");
        CartComm grid = world.createCart(new int[] {1, 1}, new boolean[] {true, false}, false);
        assertThat(grid).hasToString("CartComm[rank 0 of 1, dims [1, 1], periods [true, false]]");
        assertThat(grid.getTopo()).hasToString("CartParms[dims [1, 1], periods [true, false], coords [0, 0]]");
        assertThat(grid.shift(1, 1)).hasToString("ShiftParms[source PROC_NULL, dest PROC_NULL]");
        grid.free();
        assertThat(grid).hasToString("CartComm[null]");
    }

    @Test
    void requestsAndStatusesShowTheirState() {
        Request receive = world.iRecv(new int[4], 4, MPI.INT, 0, 7);
        assertThat(receive).hasToString("Request[iRecv, active]");
        world.send(new int[3], 3, MPI.INT, 0, 7);
        assertThat(receive.waitStatus()).hasToString("Status[source 0, tag 7, 12 bytes]");
        assertThat(receive).hasToString("Request[null]");
        assertThat(receive.waitStatus()).hasToString("Status[source ANY_SOURCE, tag ANY_TAG, 0 bytes]");
    }

    @Test
    void dataShowsItsValues() {
        Datatype column = Datatype.createVector(3, 1, 4, MPI.INT);
        column.setName("column");
        assertThat(column).hasToString("Datatype[column, of INT, size 12, extent 36 bytes, not committed]");
        assertThat(DoubleComplex.get(new double[] {1, -2})).hasToString("(1.0, -2.0)");
        DoubleInt.Data pair = MPI.doubleInt.getData(new byte[16]);
        pair.putValue(1.5);
        pair.putIndex(3);
        assertThat(pair).hasToString("(1.5, 3)");
        assertThat(MPI.doubleInt).hasToString("Struct[MPI.DOUBLE at 0, MPI.INT at 8]");
    }

    /** Classes that have no instances, and the one that programs implement, are exempt. */
    @Test
    void noPublicClassPrintsAsAHashCode() throws Exception {
        for (String line : SignaturesTest.surface()) {
            Class<?> type = Class.forName("mpi." + line.substring(0, line.indexOf(':')));
            if (!type.isInterface() && type != MPI.class && type != LocalGpu.class && type != UserFunction.class) {
                assertThat(type.getMethod("toString").getDeclaringClass())
                        .as(type.getName())
                        .isNotEqualTo(Object.class);
            }
        }
    }
}
