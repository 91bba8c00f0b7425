package mpi;

/** Gives access to the pairs of {@code MPI.SHORT_INT}. Its one instance is {@code MPI.shortInt}. */
public final class ShortInt extends Struct {
    private final int valueField = addShort();
    private final int indexField = setOffset(Integer.BYTES).addInt();

    ShortInt() {}

    @Override
    protected ShortInt.Data newData() {
        return new ShortInt.Data();
    }

    /** One pair: a short and its index. */
    public final class Data extends Struct.Data {
        public Data() {}

        public short getValue() {
            return getShort(valueField);
        }

        public void putValue(short value) {
            putShort(valueField, value);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
