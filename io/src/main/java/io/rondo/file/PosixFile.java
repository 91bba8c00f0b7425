package io.rondo.file;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import io.rondo.os.NativeLibrary;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.function.LongSupplier;

/**
 * A file descriptor, whose failures are MPI's error classes. A {@code FileChannel} would not do: it closes when a thread is
 * interrupted, and hides errno. Every method may block, so none is called with the rank's lock held.
 */
public final class PosixFile {
    private static final int EPERM = 1;
    private static final int ENOENT = 2;
    private static final int EACCES = 13;
    private static final int EBUSY = 16;
    private static final int EEXIST = 17;
    private static final int ENOTDIR = 20;
    private static final int EISDIR = 21;
    private static final int EINVAL = 22;
    private static final int ETXTBSY = 26;
    private static final int ENOSPC = 28;
    private static final int EROFS = 30;
    private static final int ENAMETOOLONG = 36;
    private static final int ELOOP = 40;
    private static final int EDQUOT = 122;

    static {
        NativeLibrary.require();
    }

    private final int fd;

    /** Opens a file, and creates it if the mode says so and {@code mayCreate}. */
    PosixFile(String name, AccessMode mode, boolean mayCreate, int permissions) {
        boolean create = mayCreate && mode.has(AccessMode.CREATE);
        int opened = open(encode(name), mode.reads(), mode.writes(), create, mode.has(AccessMode.EXCL), permissions);
        fd = (int) check(opened, "open it");
    }

    public static void delete(String name) {
        check(unlink(encode(name)), "delete it");
    }

    static void deleteIfPresent(String name) {
        int result = unlink(encode(name));
        check(result == -ENOENT ? 0 : result, "delete it");
    }

    /** Fills native memory from an offset on, and returns how many bytes the file had for it. */
    long read(long offset, Memory into) {
        long done = transfer(fd, offset, into.address(), into.size(), false);
        if (done < 0) {
            throw failure(done, "read " + into.size() + " bytes at byte " + offset);
        }
        return done;
    }

    void write(long offset, Memory from) {
        long done = transfer(fd, offset, from.address(), from.size(), true);
        if (done < from.size()) {
            throw failure(done < 0 ? done : -ENOSPC, "write " + from.size() + " bytes at byte " + offset);
        }
    }

    long size() {
        return check(size(fd), "find its size");
    }

    long inode() {
        return Linux.inode(fd);
    }

    void setSize(long bytes) {
        check(truncate(fd, bytes), "set its size");
    }

    void preallocate(long bytes) {
        if (bytes > 0) {
            check(allocate(fd, bytes), "allocate room for it");
        }
    }

    void sync() {
        int result = sync(fd);
        if (result != -EINVAL) { // That is the answer of a device with nothing to store, such as /dev/null.
            check(result, "store its data");
        }
    }

    /**
     * Runs an access under a lock on its bytes. The kernel keeps descriptors apart, and the monitor the threads that share
     * this one.
     */
    synchronized long whileLocked(long from, long to, boolean exclusive, LongSupplier access) {
        check(lock(fd, from, to - from, exclusive), "lock part of it for an atomic access");
        try {
            return access.getAsLong();
        } finally {
            check(unlock(fd), "unlock it");
        }
    }

    boolean isOnNfs() {
        return isOnNfs(fd);
    }

    /** A network file system may tell only now that a write has failed. */
    void close() {
        check(close(fd), "close it");
    }

    /** As Java encodes names, but in UTF-8 where that would lose characters, as in the POSIX locale. */
    private static byte[] encode(String name) {
        if (name.indexOf(0) >= 0) {
            throw ErrorClass.BAD_FILE.error("its name holds a NUL character");
        }
        Charset local = Charset.forName(System.getProperty("native.encoding"));
        return name.getBytes(local.newEncoder().canEncode(name) ? local : StandardCharsets.UTF_8);
    }

    private static long check(long result, String what) {
        if (result < 0) {
            throw failure(result, what);
        }
        return result;
    }

    private static RondoException failure(long result, String what) {
        ErrorClass errorClass = switch ((int) -result) {
            case EPERM, EACCES -> ErrorClass.ACCESS;
            case ENOENT -> ErrorClass.NO_SUCH_FILE;
            case EBUSY, ETXTBSY -> ErrorClass.FILE_IN_USE;
            case EEXIST -> ErrorClass.FILE_EXISTS;
            case ENOTDIR, EISDIR, ENAMETOOLONG, ELOOP -> ErrorClass.BAD_FILE;
            case ENOSPC -> ErrorClass.NO_SPACE;
            case EROFS -> ErrorClass.READ_ONLY;
            case EDQUOT -> ErrorClass.QUOTA;
            default -> ErrorClass.IO;
        };
        return errorClass.error("cannot %s: %s", what, Linux.describe((int) result));
    }

    private static native int open(
            byte[] name, boolean reads, boolean writes, boolean create, boolean exclusive, int permissions);

    private static native int unlink(byte[] name);

    private static native int close(int fd);

    private static native long transfer(int fd, long offset, long address, long bytes, boolean writing);

    private static native long size(int fd);

    private static native int truncate(int fd, long bytes);

    private static native int allocate(int fd, long bytes);

    private static native boolean isOnNfs(int fd);

    private static native int sync(int fd);

    private static native int lock(int fd, long offset, long bytes, boolean exclusive);

    private static native int unlock(int fd);
}
