package mpi;

/** Gives access to the pairs of {@code MPI.LONG_INT}. Its one instance is {@code MPI.longInt}. */
public final class LongInt extends Struct {
    private final int valueField = addLong();
    private final int indexField = addInt();

    LongInt() {}

    @Override
    protected LongInt.Data newData() {
        return new LongInt.Data();
    }

    /** One pair: a long and its index. */
    public final class Data extends Struct.Data {
        public Data() {}

        public long getValue() {
            return getLong(valueField);
        }

        public void putValue(long value) {
            putLong(valueField, value);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}
