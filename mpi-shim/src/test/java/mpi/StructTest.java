package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class StructTest extends RunningLibrary {
    /** A struct whose fields the test adds. */
    private static final class Open extends Struct {
        @Override
        protected Data newData() {
            return new Data() {};
        }
    }

    private final Struct struct = new Open();

    @Test
    void fieldsAreUnpaddedAndTheExtentIsAligned() {
        assertThat(new int[] {struct.addByte(), struct.addDouble(), struct.addInt(), struct.getExtent()})
                .containsExactly(0, 1, 9, 16);
        assertThatThrownBy(struct::addInt).isInstanceOf(AssertionError.class);
    }

    @Test
    void offsetsOnlyMoveForward() {
        assertThat(struct.setOffset(8).addInt()).isEqualTo(8);
        assertThatThrownBy(() -> struct.setOffset(11)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void everyKindOfFieldSurvivesPacking() {
        int[] at = {
            struct.addByte(),
            struct.addChar(),
            struct.addShort(2),
            struct.addInt(),
            struct.addLong(),
            struct.addFloat(),
            struct.addDouble(),
            struct.addStruct(MPI.shortInt, 2),
            struct.addData(MPI.FLOAT_COMPLEX, 2)
        };
        ByteBuffer from = MPI.newByteBuffer(2 * struct.getExtent());
        Struct.Data out = struct.getData(from, 1);
        out.putByte(at[0], (byte) 1);
        out.putChar(at[1], 'c');
        out.putShort(at[2], 1, (short) 3);
        out.putInt(at[3], 4);
        out.putLong(at[4], 5);
        out.putFloat(at[5], 6);
        out.putDouble(at[6], 7);
        out.<ShortInt, ShortInt.Data>getData(MPI.shortInt, at[7], 1).putIndex(8);
        FloatComplex.get(out.getBuffer(MPI.FLOAT_COMPLEX, at[8], 1)).putImag(9);

        byte[] packed = new byte[MPI.COMM_WORLD.packSize(1, struct.getType())];
        byte[] to = new byte[struct.getExtent()];
        MPI.COMM_WORLD.pack(out.getBuffer(), 1, struct.getType(), packed, 0);
        MPI.COMM_WORLD.unpack(packed, 0, to, 1, struct.getType());

        Struct.Data in = struct.getData(to);
        double[] found = {
            in.getByte(at[0]),
            in.getChar(at[1]),
            in.getShort(at[2], 1),
            in.getInt(at[3]),
            (double) in.getLong(at[4]),
            in.getFloat(at[5]),
            in.getDouble(at[6]),
            in.<ShortInt, ShortInt.Data>getData(MPI.shortInt, at[7], 1).getIndex(),
            FloatComplex.get(in.getBuffer(MPI.FLOAT_COMPLEX, at[8]), 1).getImag()
        };
        assertThat(found).containsExactly(1, 'c', 3, 4, 5, 6, 7, 8, 9);
        assertThat(packed).hasSize(1 + 2 + 4 + 4 + 8 + 4 + 8 + 12 + 16);
    }

    @Test
    void assertionsCatchTheWrongTypeOrIndex() {
        int field = struct.addInt(2);
        Struct.Data data = struct.getData(new byte[64]);
        assertThatThrownBy(() -> data.getFloat(field)).isInstanceOf(AssertionError.class);
        assertThatThrownBy(() -> data.getInt(field, 2)).isInstanceOf(AssertionError.class);
    }

    @Test
    void pairsLieAsTheirCStructsDo() {
        ByteBuffer bytes = ByteBuffer.allocate(80).order(ByteOrder.nativeOrder());
        MPI.shortInt.<ShortInt.Data>getData(bytes, 0).putIndex(1);
        MPI.int2.<Int2.Data>getData(bytes, 1).putIndex(2);
        MPI.floatInt.<FloatInt.Data>getData(bytes, 2).putIndex(3);
        MPI.longInt.<LongInt.Data>getData(bytes, 2).putIndex(4);
        MPI.doubleInt.<DoubleInt.Data>getData(bytes, 3).putIndex(5);
        assertThat(new int[] {bytes.getInt(4), bytes.getInt(12), bytes.getInt(20), bytes.getInt(40), bytes.getInt(56)})
                .containsExactly(1, 2, 3, 4, 5);
    }
}
