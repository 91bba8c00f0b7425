package mpjbuf;

/** Stands for the storage that programs give a {@link Buffer}, which here has its own. */
public interface RawBuffer {
    int getCapacity();

    /** Does nothing. */
    default void free() {}
}
