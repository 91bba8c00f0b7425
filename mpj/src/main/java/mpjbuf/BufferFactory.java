package mpjbuf;

/** Makes what the constructor of {@link Buffer} takes. */
public final class BufferFactory {
    private BufferFactory() {}

    public static RawBuffer create(int size) {
        return () -> size;
    }

    /** Does nothing. */
    public static void destroy(RawBuffer buffer) {}
}
