package io.rondo.os;

import io.rondo.diagnostics.ErrorClass;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Linux calls that Java lacks. One that can fail returns {@code -errno}, which {@link #describe} puts in words. */
public final class Linux {
    static {
        NativeLibrary.require();
    }

    private Linux() {}

    /** Passes a result through, unless it is a failure to do {@code what}. */
    public static long require(long result, String what) {
        if (result < 0) {
            throw ErrorClass.OTHER.error("cannot %s: %s", what, describe((int) result));
        }
        return result;
    }

    public static native String describe(int error);

    public static native int pid();

    public static native int parentPid();

    public static native int userId();

    /** The first line of a file, such as one of {@code /proc}; empty if it cannot be read. */
    public static String firstLine(String file) {
        return findLine(file, '\n', "", true);
    }

    /** The first line that starts with a text, or else contains it; empty if there is none, or no such file. */
    public static String findLine(String file, char separator, String text, boolean atStart) {
        byte[] line = search(file, separator, text, atStart);
        return line == null ? "" : new String(line, StandardCharsets.UTF_8);
    }

    /** Java would interpret its way through a launcher's memory map for several milliseconds. */
    private static native byte @Nullable [] search(String file, char separator, String text, boolean atStart);

    /** A file of zeros in anonymous memory: it has no name to leak, and does not count against /dev/shm. */
    public static native int createMemoryFile(long bytes);

    /** A pipe, as one non-blocking descriptor for both ends. */
    public static native int createPipe();

    public static native int createTimer();

    /** Makes a timer's descriptor unreadable for so long, and then readable. */
    public static native void setTimer(int fd, long nanos);

    /** Opens what another process of this user holds open as {@code fd}, for reading and writing. */
    static native int reopen(int pid, int fd);

    /** A duplicate of another process's descriptor, for a file that cannot be opened again. Needs the right to trace it. */
    public static native int takeDescriptor(int pid, int fd);

    public static native long inode(int fd);

    /** Maps a file shared and writable, and returns the address. */
    public static native long map(int fd, long bytes);

    /** Replaces a mapping by private zeros, for which no memory is reserved. */
    public static native void mapZeros(long address, long bytes);

    public static native void unmap(long address, long bytes);

    /** Has anonymous memory backed by huge pages now, with its contents unchanged. Needs Linux 6.1. */
    public static native int collapsePages(long address, long bytes);

    public static native void close(int fd);

    /** Makes a pipe readable. */
    public static native int signalPipe(int fd);

    /** After a fence, makes a pipe readable if the shared word at an address is set, and clears that word. */
    public static native void ringDoorbell(long asleep, int pipe);

    public static native void drainPipe(int fd);

    /** Sleeps until one of the first {@code count} descriptors is readable, and returns how many are. */
    public static native int awaitReadable(int[] descriptors, int count, long timeoutNanos);

    /** Lets another runnable task have this core. Recent JVMs may ignore {@code Thread.yield}. */
    public static native void yieldCore();

    /**
     * From now on an exit that no signal caused prints the line, and ends with this status in place of 0. A shutdown
     * hook would not do: it cannot see the status, and it races with the program's hooks, which may yet call Finalize.
     */
    public static native void trapExit(String line, int status);

    public static native void untrapExit();

    /** Fills a mask with the cores that a process or thread may run on. */
    static native int getAffinity(int task, long[] mask);

    static native int setAffinity(int task, long[] mask);

    /** Lets a process and its descendants read and write this one's memory where Yama would refuse them. */
    public static native int allowTracer(int pid);
}
