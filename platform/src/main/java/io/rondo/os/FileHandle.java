package io.rondo.os;

import io.rondo.diagnostics.ErrorClass;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Lets the processes of one user on one node open a file that has no name, while its owner holds it open.
 *
 * @param inode tells the file from a later one that reuses the descriptor
 */
public record FileHandle(int pid, int fd, long inode) {
    public static final int BYTES = 2 * Integer.BYTES + Long.BYTES;

    public static FileHandle of(int fd) {
        return new FileHandle(Linux.pid(), fd, Linux.inode(fd));
    }

    public static FileHandle read(ByteBuffer from) {
        return new FileHandle(from.getInt(), from.getInt(), from.getLong());
    }

    public ByteBuffer write(ByteBuffer to) {
        return to.putInt(pid).putInt(fd).putLong(inode);
    }

    /** Whether its owner is alive and still holds it open. */
    public boolean isHeld() {
        try {
            return Files.getAttribute(Path.of("/proc/" + pid + "/fd/" + fd), "unix:ino")
                    .equals(inode);
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns a new descriptor, which the caller closes. */
    public int open() {
        int opened = (int) Linux.require(Linux.reopen(pid, fd), "open /proc/" + pid + "/fd/" + fd + " of another rank");
        if (Linux.inode(opened) != inode) {
            Linux.close(opened);
            throw ErrorClass.OTHER.error("process %d no longer holds the file that it shared", pid);
        }
        return opened;
    }
}
