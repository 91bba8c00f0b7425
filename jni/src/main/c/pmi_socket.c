/* The native half of io.rondo.bootstrap.PmiSocket. A call that can fail returns -errno. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "jni_support.h"

#define CHUNK 1024

static jint connect_to(const struct sockaddr *address, socklen_t length)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return -errno;
    }
    if (TEMP_FAILURE_RETRY(connect(fd, address, length)) != 0) {
        int cause = errno;
        close(fd);
        return -cause;
    }
    return fd;
}

NATIVE(jint, bootstrap_PmiSocket, connectPath, jstring path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if ((size_t) (*env)->GetStringUTFLength(env, path) >= sizeof address.sun_path) {
        return -ENAMETOOLONG;
    }
    (*env)->GetStringUTFRegion(env, path, 0, (*env)->GetStringLength(env, path), address.sun_path);
    return connect_to((struct sockaddr *) &address, sizeof address);
}

NATIVE(jint, bootstrap_PmiSocket, connectHost, jstring host, jint port)
{
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo *found;
    const char *name = (*env)->GetStringUTFChars(env, host, NULL);
    int failure = getaddrinfo(name, service, &(struct addrinfo) {.ai_socktype = SOCK_STREAM}, &found);
    (*env)->ReleaseStringUTFChars(env, host, name);
    jint fd = -EHOSTUNREACH;
    if (failure == 0) {
        for (struct addrinfo *next = found; next != NULL && fd < 0; next = next->ai_next) {
            fd = connect_to(next->ai_addr, next->ai_addrlen);
        }
        freeaddrinfo(found);
    }
    return fd;
}

NATIVE(jint, bootstrap_PmiSocket, adopt, jint fd)
{
    int type;
    socklen_t length = sizeof type;
    return getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &length) == 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? fd : -errno;
}

NATIVE(jint, bootstrap_PmiSocket, write, jint fd, jbyteArray bytes, jint offset)
{
    jbyte *elements = (*env)->GetByteArrayElements(env, bytes, NULL);
    size_t rest = (*env)->GetArrayLength(env, bytes) - offset;
    ssize_t sent = TEMP_FAILURE_RETRY(send(fd, elements + offset, rest, MSG_NOSIGNAL));
    jint result = sent < 0 ? -errno : sent;
    (*env)->ReleaseByteArrayElements(env, bytes, elements, JNI_ABORT);
    return result;
}

NATIVE(jint, bootstrap_PmiSocket, read, jint fd, jbyteArray into, jint timeout_millis)
{
    int ready = poll(&(struct pollfd) {.fd = fd, .events = POLLIN}, 1, timeout_millis);
    if (ready <= 0) {
        return ready == 0 || errno == EINTR ? 0 : -errno;
    }
    jbyte chunk[CHUNK];
    jsize room = (*env)->GetArrayLength(env, into);
    ssize_t count = TEMP_FAILURE_RETRY(recv(fd, chunk, room < CHUNK ? room : CHUNK, 0));
    if (count <= 0) {
        return count == 0 ? -ECONNRESET : -errno;
    }
    (*env)->SetByteArrayRegion(env, into, 0, count, chunk);
    return count;
}

NATIVE(jboolean, bootstrap_PmiSocket, awaitHangUp, jint fd, jint timeout_millis)
{
    return poll(&(struct pollfd) {.fd = fd, .events = POLLRDHUP}, 1, timeout_millis) > 0;
}
