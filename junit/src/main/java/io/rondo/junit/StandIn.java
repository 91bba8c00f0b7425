package io.rondo.junit;

import io.rondo.os.NativeLibrary;

/** Makes the test JVM's instance of a class whose constructor can run only on a rank. */
public final class StandIn {
    private StandIn() {}

    /** An instance on which no constructor has run. */
    public static <T> T of(Class<T> type) {
        NativeLibrary.require();
        return type.cast(allocate(type));
    }

    private static native Object allocate(Class<?> type);
}
