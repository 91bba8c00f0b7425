package mpjbuf;

/** Never thrown, but programs catch it. */
public class BufferException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BufferException(String message) {
        super(message);
    }
}
