package mpi;

/** Gives access to the pairs of {@code MPI.DOUBLE_INT}. Its one instance is {@code MPI.doubleInt}. */
public final class DoubleInt extends Struct {
    private final int valueField = addDouble();
    private final int indexField = addInt();

    DoubleInt() {}

    @Override
    protected DoubleInt.Data newData() {
        return new DoubleInt.Data();
    }

    /** One pair: a double and its index. */
    public final class Data extends Struct.Data {
        public Data() {}

        public double getValue() {
            return getDouble(valueField);
        }

        public void putValue(double value) {
            putDouble(valueField, value);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
