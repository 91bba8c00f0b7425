/* The native half of io.rondo.os.Linux. A call that can fail returns -errno. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "doorbell.h"

#define MAX_POLLED 8

static jlong checked(jlong result)
{
    return result < 0 ? -errno : result;
}

/* Closes a descriptor whose set-up failed, and reports that failure. */
static jint abandon(int fd)
{
    int cause = errno;
    close(fd);
    return -cause;
}

NATIVE(jint, os_Linux, pid)
{
    return getpid();
}

NATIVE(jint, os_Linux, parentPid)
{
    return getppid();
}

NATIVE(jint, os_Linux, userId)
{
    return geteuid();
}

NATIVE(jstring, os_Linux, describe, jint error)
{
    return (*env)->NewStringUTF(env, strerror(-error));
}

NATIVE(jbyteArray, os_Linux, search, jstring file, jchar separator, jstring text, jboolean at_start)
{
    const char *path = (*env)->GetStringUTFChars(env, file, NULL);
    FILE *in = fopen(path, "re");
    (*env)->ReleaseStringUTFChars(env, file, path);
    if (in == NULL) {
        return NULL;
    }
    const char *sought = (*env)->GetStringUTFChars(env, text, NULL);
    char *line = NULL;
    size_t room = 0;
    ssize_t length;
    const char *found = NULL;
    while (found == NULL && (length = getdelim(&line, &room, separator, in)) > 0) {
        found = strstr(line, sought);
        found = at_start && found != line ? NULL : found;
    }
    (*env)->ReleaseStringUTFChars(env, text, sought);
    fclose(in);
    jbyteArray bytes = NULL;
    if (found != NULL) {
        length -= line[length - 1] == separator;
        if ((bytes = (*env)->NewByteArray(env, length)) != NULL) {
            (*env)->SetByteArrayRegion(env, bytes, 0, length, (jbyte *) line);
        }
    }
    free(line);
    return bytes;
}

NATIVE(jint, os_Linux, createMemoryFile, jlong bytes)
{
    int fd = syscall(SYS_memfd_create, "rondo", 1U /* MFD_CLOEXEC */);
    if (fd < 0) {
        return -errno;
    }
    return fchmod(fd, 0600) == 0 && ftruncate(fd, bytes) == 0 ? fd : abandon(fd);
}

NATIVE(jint, os_Linux, reopen, jint pid, jint fd)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
    return checked(open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

NATIVE(jint, os_Linux, takeDescriptor, jint pid, jint fd)
{
    const long pidfd_open = 434, pidfd_getfd = 438; /* Older headers lack them. */
    jint process = checked(syscall(pidfd_open, pid, 0));
    if (process < 0) {
        return process;
    }
    jint taken = checked(syscall(pidfd_getfd, process, fd, 0));
    close(process);
    return taken;
}

NATIVE(jint, os_Linux, createPipe)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return -errno;
    }
    jint both = Java_io_rondo_os_Linux_reopen(env, owner, getpid(), ends[0]);
    close(ends[0]);
    close(ends[1]);
    return both;
}

NATIVE(jint, os_Linux, createTimer)
{
    return checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
}

NATIVE(void, os_Linux, setTimer, jint fd, jlong nanos)
{
    struct itimerspec once = {.it_value = {nanos / 1000000000, nanos % 1000000000}};
    timerfd_settime(fd, 0, &once, NULL);
}

NATIVE(jlong, os_Linux, inode, jint fd)
{
    struct stat status;
    /* Calling the wrapper would tie this library to glibc 2.33 or later. */
    return syscall(SYS_fstat, fd, &status) == 0 ? (jlong) status.st_ino : -errno;
}

NATIVE(jlong, os_Linux, map, jint fd, jlong bytes)
{
    void *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return address == MAP_FAILED ? -errno : ADDRESS(address);
}

/* Where memory may not be overcommitted this can fail, and the old mapping then stays. */
NATIVE(void, os_Linux, mapZeros, jlong address, jlong bytes)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *zeros = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (zeros != MAP_FAILED && mremap(zeros, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, POINTER(address)) == MAP_FAILED) {
        munmap(zeros, bytes);
    }
}

NATIVE(void, os_Linux, unmap, jlong address, jlong bytes)
{
    munmap(POINTER(address), bytes);
}

NATIVE(void, os_Linux, close, jint fd)
{
    close(fd);
}

NATIVE(jint, os_Linux, signalPipe, jint fd)
{
    return checked(write(fd, "", 1));
}

NATIVE(void, os_Linux, drainPipe, jint fd)
{
    char bytes[256];
    while (read(fd, bytes, sizeof bytes) == sizeof bytes) {
    }
}

NATIVE(jint, os_Linux, awaitReadable, jintArray descriptors, jint count, jlong nanos)
{
    jint fds[MAX_POLLED];
    struct pollfd polled[MAX_POLLED];
    if (count > MAX_POLLED) {
        return -EINVAL;
    }
    (*env)->GetIntArrayRegion(env, descriptors, 0, count, fds);
    for (int i = 0; i < count; i++) {
        polled[i] = (struct pollfd) {.fd = fds[i], .events = POLLIN};
    }
    struct timespec timeout = {nanos / 1000000000, nanos % 1000000000};
    return checked(ppoll(polled, count, &timeout, NULL));
}

NATIVE(void, os_Linux, yieldCore)
{
    sched_yield();
}

NATIVE(jint, os_Linux, allowTracer, jint pid)
{
    return checked(prctl(PR_SET_PTRACER, (unsigned long) pid, 0, 0, 0));
}

NATIVE(jint, os_Linux, collapsePages, jlong address, jlong bytes)
{
    const int collapse = 25; /* MADV_COLLAPSE, which older headers lack */
    return checked(madvise(POINTER(address), bytes, collapse));
}

NATIVE(jint, os_Linux, getAffinity, jint task, jlongArray mask)
{
    size_t bytes = sizeof(jlong) * (*env)->GetArrayLength(env, mask);
    char *held = hold(env, mask);
    jint result = checked(sched_getaffinity(task, bytes, (cpu_set_t *) held));
    release(env, mask, held);
    return result;
}

NATIVE(jint, os_Linux, setAffinity, jint task, jlongArray mask)
{
    size_t bytes = sizeof(jlong) * (*env)->GetArrayLength(env, mask);
    char *held = hold(env, mask);
    jint result = checked(sched_setaffinity(task, bytes, (cpu_set_t *) held));
    release(env, mask, held);
    return result;
}

NATIVE(void, os_Linux, ringDoorbell, jlong asleep, jint pipe)
{
    ring_doorbell((struct doorbell) {POINTER(asleep), pipe});
}
