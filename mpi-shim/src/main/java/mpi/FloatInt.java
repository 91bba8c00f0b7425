package mpi;

/** Gives access to the pairs of {@code MPI.FLOAT_INT}. Its one instance is {@code MPI.floatInt}. */
public final class FloatInt extends Struct {
    private final int valueField = addFloat();
    private final int indexField = addInt();

    FloatInt() {}

    @Override
    protected FloatInt.Data newData() {
        return new FloatInt.Data();
    }

    /** One pair: a float and its index. */
    public final class Data extends Struct.Data {
        public Data() {}

        public float getValue() {
            return getFloat(valueField);
        }

        public void putValue(float value) {
            putFloat(valueField, value);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
