package io.rondo.os;

/**
 * Acts when the process exits. A shutdown hook would not do: it cannot see the exit status, and it races with the
 * program's own hooks, which may yet put things right.
 */
public final class ExitTrap {
    static {
        NativeLibrary.require();
    }

    private ExitTrap() {}

    /** From now on an exit that no signal caused prints the line, and ends with this status in place of 0. */
    public static native void arm(String line, int status);

    public static native void disarm();
}
