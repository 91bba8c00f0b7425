package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Serializable;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DatatypeTest extends RunningLibrary {
    private record Note(String text) implements Serializable {}

    @Test
    void predefinedTypesAreMeasuredInBaseElements() {
        assertThat(figures(MPI.DOUBLE)).containsExactly(1, 0, 1, 0, 1);
        assertThat(figures(MPI.BFLOAT16)).containsExactly(1, 0, 1, 0, 1);
        assertThat(figures(MPI.DOUBLE_COMPLEX)).containsExactly(2, 0, 2, 0, 2);
        assertThat(figures(MPI.INT2)).containsExactly(8, 0, 8, 0, 8);
        assertThat(figures(MPI.FLOAT_INT)).containsExactly(8, 0, 8, 0, 8);
        assertThat(figures(MPI.SHORT_INT)).containsExactly(6, 0, 8, 0, 8);
        assertThat(figures(MPI.LONG_INT)).containsExactly(12, 0, 16, 0, 12);
        assertThat(figures(MPI.DOUBLE_INT)).containsExactly(12, 0, 16, 0, 12);
    }

    @Test
    void constructorsTakeBytesWhereTheStandardDoesAndReportBaseElements() {
        int[] lengths = {1, 2};
        assertThat(figures(Datatype.createContiguous(3, MPI.FLOAT_COMPLEX))).containsExactly(6, 0, 6, 0, 6);
        assertThat(figures(Datatype.createVector(3, 1, -2, MPI.INT))).containsExactly(3, -4, 5, -4, 5);
        assertThat(figures(Datatype.createHVector(2, 1, 12, MPI.INT))).containsExactly(2, 0, 4, 0, 4);
        assertThat(figures(Datatype.createIndexed(lengths, new int[] {5, 1}, MPI.INT)))
                .containsExactly(3, 1, 5, 1, 5);
        assertThat(figures(Datatype.createHIndexed(lengths, new int[] {20, 4}, MPI.INT)))
                .containsExactly(3, 1, 5, 1, 5);
        assertThat(figures(Datatype.createResized(MPI.INT, -4, 12))).containsExactly(1, -1, 3, 0, 1);
        Datatype[] types = {MPI.DOUBLE, MPI.CHAR};
        assertThat(figures(Datatype.createStruct(lengths, new int[] {0, 8}, types)))
                .containsExactly(12, 0, 16, 0, 12);
        assertThat(figures(Datatype.createVector(0, 1, 2, MPI.INT))).containsOnly(0);
    }

    @Test
    void figuresInBytesNeedNotBeWholeBaseElements() {
        Datatype type = Datatype.createResized(Datatype.createHVector(2, 1, -11, MPI.DOUBLE), -13, 30);
        assertThat(new long[] {
                    type.getSizeInBytes(),
                    type.getLbInBytes(),
                    type.getExtentInBytes(),
                    type.getTrueLbInBytes(),
                    type.getTrueExtentInBytes()
                })
                .containsExactly(16, -13, 30, -11, 19);
    }

    @Test
    void badArgumentsGiveTheirErrorClass() {
        int[] one = {1};
        assertFails(MPI.ERR_COUNT, () -> Datatype.createContiguous(-1, MPI.INT));
        assertFails(MPI.ERR_ARG, () -> Datatype.createVector(1, -1, 1, MPI.INT));
        assertFails(MPI.ERR_ARG, () -> Datatype.createIndexed(one, new int[0], MPI.INT));
        assertFails(MPI.ERR_ARG, () -> Datatype.createStruct(one, one, new Datatype[0]));
        assertFails(MPI.ERR_TYPE, () -> Datatype.createStruct(one, one, new Datatype[1]));
        assertFails(MPI.ERR_TYPE, () -> Datatype.createContiguous(1, MPI.DATATYPE_NULL));
        assertFails(MPI.ERR_TYPE, MPI.INT::free);
    }

    @Test
    void figuresBeyondAnIntAreNeverCutShort() {
        Datatype huge = Datatype.createVector(1 << 20, 1 << 20, 1 << 20, MPI.INT);
        assertThat(huge.getSize()).isEqualTo(MPI.UNDEFINED);
        assertFails(MPI.ERR_COUNT, huge::getExtent);
        assertThat(huge.getSizeInBytes()).isEqualTo(4L << 40);
        assertFails(MPI.ERR_COUNT, () -> MPI.COMM_WORLD.packSize(1, huge));
        assertFails(MPI.ERR_COUNT, () -> Datatype.createContiguous(1 << 30, huge));
    }

    @Test
    void aTypeCarriesDataFromCommitToFreeAndItsOffspringOutliveIt() {
        Datatype type = Datatype.createVector(2, 1, 2, MPI.BYTE);
        byte[] data = {1, 2, 3};
        byte[] packed = new byte[2];
        assertFails(MPI.ERR_TYPE, () -> MPI.COMM_WORLD.pack(data, 1, type, packed, 0));
        type.commit();
        Datatype copy = type.clone();
        type.free();
        type.close();
        assertThat(type.isNull()).isTrue();
        assertFails(MPI.ERR_TYPE, () -> MPI.COMM_WORLD.pack(data, 1, type, packed, 0));
        assertThat(MPI.COMM_WORLD.pack(data, 1, copy, packed, 0)).isEqualTo(2);
        assertThat(packed).containsExactly(1, 3);
    }

    @Test
    void negativeDisplacementsReachBackFromASliceAsFarAsItsParent() {
        Datatype backwards = Datatype.createVector(3, 1, -1, MPI.INT);
        backwards.commit();
        IntBuffer direct = MPI.newIntBuffer(4).put(new int[] {1, 2, 3, 4});
        int[] array = new int[4];
        MPI.COMM_SELF.sendRecv(MPI.slice(MPI.slice(direct, 1), 2), 1, backwards, 0, 0, array, 3, MPI.INT, 0, 0);
        assertThat(array).containsExactly(4, 3, 2, 0);
        MPI.COMM_SELF.allGather(direct, 3, MPI.INT, MPI.slice(array, 3), 1, backwards);
        assertThat(array).containsExactly(4, 3, 2, 1);
        MPI.COMM_SELF.allGatherv(direct, 1, MPI.INT, MPI.slice(array, 3), new int[] {1}, new int[] {-2}, MPI.INT);
        assertThat(array).containsExactly(4, 1, 2, 1);

        assertFails(MPI.ERR_BUFFER, () -> MPI.COMM_WORLD.pack(MPI.slice(direct, 1), 1, backwards, new byte[12], 0));
        assertThatThrownBy(() -> MPI.COMM_WORLD.pack(MPI.slice(array, 1), 1, backwards, new byte[12], 0))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    }

    @Test
    void packingStaysWithinThePackedArray() {
        int[] numbers = {7, 8};
        assertFails(MPI.ERR_TRUNCATE, () -> MPI.COMM_WORLD.pack(numbers, 2, MPI.INT, new byte[8], 1));
        assertFails(MPI.ERR_TRUNCATE, () -> MPI.COMM_WORLD.unpack(new byte[7], 0, numbers, 2, MPI.INT));
        assertFails(MPI.ERR_ARG, () -> MPI.COMM_WORLD.pack(numbers, 2, MPI.INT, new byte[8], -1));
        assertThat(MPI.COMM_WORLD.pack(numbers, 0, MPI.INT, new byte[8], 8)).isEqualTo(8);
    }

    @Test
    void aStatusCountsTheBasicElementsOfAPartialElement() {
        Status status = new Status();
        status.setElements(MPI.DOUBLE_INT, 3);
        assertThat(status.getCount(MPI.BYTE)).isEqualTo(20);
        assertThat(status.getCount(MPI.DOUBLE_INT)).isEqualTo(MPI.UNDEFINED);
        assertThat((Object) status.getElementsX(MPI.DOUBLE_INT)).isEqualTo(new Count(3));
        assertThat(status.getElements(MPI.DOUBLE)).isEqualTo(MPI.UNDEFINED);
    }

    @Test
    void namesAreThoseOfCUntilSet() {
        assertThat(MPI.BOOLEAN.getName()).isEqualTo("MPI_UINT8_T");
        Datatype type = MPI.INT.dup();
        assertThat(type.getName()).isEmpty();
        type.setName("x".repeat(100));
        assertThat(type.getName()).hasSize(MPI.MAX_OBJECT_NAME - 1);
    }

    @Test
    void attributesAreSnapshotsThatDupCopies() {
        int key = Datatype.createKeyval();
        Datatype type = MPI.INT.dup();
        List<Note> notes = new ArrayList<>(List.of(new Note("kept")));
        type.setAttr(key, notes);
        notes.clear();
        Datatype copy = type.dup();
        type.deleteAttr(key);
        assertThat(type.getAttr(key)).isNull();
        assertThatThrownBy(() -> type.setAttr(key, new Object())).isInstanceOf(MPIException.class);

        Datatype.freeKeyval(key);
        assertThat(copy.getAttr(key)).isEqualTo(List.of(new Note("kept")));
        assertFails(MPI.ERR_KEYVAL, () -> type.setAttr(key, 1));
        assertFails(MPI.ERR_KEYVAL, () -> type.getAttr(Comm.createKeyval()));
    }

    private static int[] figures(Datatype type) {
        return new int[] {type.getSize(), type.getLb(), type.getExtent(), type.getTrueLb(), type.getTrueExtent()};
    }
}
