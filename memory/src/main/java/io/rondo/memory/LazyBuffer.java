package io.rondo.memory;

import java.lang.reflect.Array;

/** Stands in for the buffer of a receive, with a count of 0, and becomes an array as long as the message that matches. */
public final class LazyBuffer {
    /** The array, which is empty until a message has matched. */
    public Object array;

    private final int elementBytes;

    public LazyBuffer(Class<?> primitive, int elementBytes) {
        this.elementBytes = elementBytes;
        array = Array.newInstance(primitive, 0);
    }

    /** Stays empty if the heap has no room, which fails the receive instead of the thread that happens to poll. */
    public Memory allocate(long bytes) {
        long length = (bytes + elementBytes - 1) / elementBytes;
        try {
            array = Array.newInstance(array.getClass().componentType(), (int) Math.min(length, Integer.MAX_VALUE));
        } catch (OutOfMemoryError e) {
            // The receive reports that its message does not fit.
        }
        return Memory.of(array);
    }
}
