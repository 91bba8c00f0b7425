/* The native half of io.rondo.file.PosixFile. A call that can fail returns -errno, and none ends for a signal. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "jni_support.h"

#define RETRIED(call) (TEMP_FAILURE_RETRY(call) < 0 ? -errno : 0)

/* Copies a name out of the Java heap, since the call that uses it may block. Returns whether it fits. */
static jboolean copy_path(JNIEnv *env, jbyteArray name, char path[PATH_MAX])
{
    jsize length = (*env)->GetArrayLength(env, name);
    if (length < PATH_MAX) {
        (*env)->GetByteArrayRegion(env, name, 0, length, (jbyte *) path);
        path[length] = 0;
    }
    return length < PATH_MAX;
}

NATIVE(jint, file_PosixFile, open, jbyteArray name, jboolean reads, jboolean writes, jboolean create,
       jboolean exclusive, jint permissions)
{
    char path[PATH_MAX];
    if (!copy_path(env, name, path)) {
        return -ENAMETOOLONG;
    }
    int access = !writes ? O_RDONLY : reads ? O_RDWR : O_WRONLY;
    int creation = !create ? 0 : exclusive ? O_CREAT | O_EXCL : O_CREAT;
    int fd = TEMP_FAILURE_RETRY(open(path, access | creation | O_CLOEXEC | O_NOCTTY, permissions));
    struct stat status;
    /* Linux opens a directory for reading. The wrapper of fstat would tie this library to glibc 2.33 or later. */
    if (fd >= 0 && syscall(SYS_fstat, fd, &status) == 0 && S_ISDIR(status.st_mode)) {
        close(fd);
        return -EISDIR;
    }
    return fd < 0 ? -errno : fd;
}

NATIVE(jint, file_PosixFile, unlink, jbyteArray name)
{
    char path[PATH_MAX];
    return copy_path(env, name, path) ? RETRIED(unlink(path)) : -ENAMETOOLONG;
}

/* Linux gives the descriptor up even if this fails, so it must not be tried again. */
NATIVE(jint, file_PosixFile, close, jint fd)
{
    return close(fd) < 0 && errno != EINTR ? -errno : 0;
}

/* One system call moves less than 2 GiB, and may stop short of that. Only 0 means the end of the file. */
NATIVE(jlong, file_PosixFile, transfer, jint fd, jlong offset, jlong address, jlong bytes, jboolean writing)
{
    jlong done = 0;
    for (ssize_t moved = 1; done < bytes && moved > 0; done += moved) {
        char *rest = POINTER(address + done);
        moved = TEMP_FAILURE_RETRY(writing ? pwrite(fd, rest, bytes - done, offset + done)
                                           : pread(fd, rest, bytes - done, offset + done));
        if (moved < 0) {
            return -errno;
        }
    }
    return done;
}

NATIVE(jlong, file_PosixFile, size, jint fd)
{
    off_t end = lseek(fd, 0, SEEK_END);
    return end < 0 ? -errno : end;
}

NATIVE(jint, file_PosixFile, truncate, jint fd, jlong bytes)
{
    return RETRIED(ftruncate(fd, bytes));
}

NATIVE(jint, file_PosixFile, allocate, jint fd, jlong bytes)
{
    int error;
    while ((error = posix_fallocate(fd, 0, bytes)) == EINTR) {
    }
    return -error;
}

NATIVE(jint, file_PosixFile, sync, jint fd)
{
    return RETRIED(fsync(fd));
}

/* These locks belong to the descriptor, not to the process, so closing another one of the same file leaves them alone. */
static jint set_lock(int fd, short type, off_t offset, off_t bytes)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = bytes};
    return RETRIED(fcntl(fd, F_OFD_SETLKW, &range));
}

NATIVE(jint, file_PosixFile, lock, jint fd, jlong offset, jlong bytes, jboolean exclusive)
{
    return set_lock(fd, exclusive ? F_WRLCK : F_RDLCK, offset, bytes);
}

NATIVE(jint, file_PosixFile, unlock, jint fd)
{
    return set_lock(fd, F_UNLCK, 0, 0);
}

NATIVE(jboolean, file_PosixFile, isOnNfs, jint fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}
