package mpi;

/** Gives access to the pairs of {@code MPI.INT2}. Its one instance is {@code MPI.int2}. */
public final class Int2 extends Struct {
    private final int valueField = addInt();
    private final int indexField = addInt();

    Int2() {}

    @Override
    protected Int2.Data newData() {
        return new Int2.Data();
    }

    /** One pair: an int and its index. */
    public final class Data extends Struct.Data {
        public Data() {}

        public int getValue() {
            return getInt(valueField);
        }

        public void putValue(int value) {
            putInt(valueField, value);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
