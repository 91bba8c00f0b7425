/* The native half of io.rondo.cuda.Nccl. NCCL is opened at run time, and the build needs none of its headers. */
#include "jni_support.h"

#include <dlfcn.h>
#include <stddef.h>

typedef struct {
    jbyte bytes[128];
} unique_id;

/* In the order of Nccl.Function. */
enum { ALL_REDUCE, REDUCE, BROADCAST, ALL_GATHER, REDUCE_SCATTER, SEND, RECEIVE };

/* From nccl.h. Its enums are ints here, and its buffers, communicators and streams are addresses. */
#define NCCL_FUNCTIONS(EACH)                                                            \
    EACH(int, ncclGetVersion, int *)                                                    \
    EACH(const char *, ncclGetErrorString, int)                                         \
    EACH(const char *, ncclGetLastError, jlong)                                         \
    EACH(int, ncclGetUniqueId, unique_id *)                                             \
    EACH(int, ncclCommInitRank, jlong *, int, unique_id, int)                           \
    EACH(int, ncclCommGetAsyncError, jlong, int *)                                      \
    EACH(int, ncclCommDestroy, jlong)                                                   \
    EACH(int, ncclCommAbort, jlong)                                                     \
    EACH(int, ncclGroupStart, void)                                                     \
    EACH(int, ncclGroupEnd, void)                                                       \
    EACH(int, ncclAllReduce, jlong, jlong, size_t, int, int, jlong, jlong)              \
    EACH(int, ncclReduce, jlong, jlong, size_t, int, int, int, jlong, jlong)            \
    EACH(int, ncclBroadcast, jlong, jlong, size_t, int, int, jlong, jlong)              \
    EACH(int, ncclAllGather, jlong, jlong, size_t, int, jlong, jlong)                   \
    EACH(int, ncclReduceScatter, jlong, jlong, size_t, int, int, jlong, jlong)          \
    EACH(int, ncclSend, jlong, size_t, int, int, jlong, jlong)                          \
    EACH(int, ncclRecv, jlong, size_t, int, int, jlong, jlong)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
NCCL_FUNCTIONS(DECLARE)

NATIVE(jstring, cuda_Nccl, open, jstring name)
{
    const char *path = (*env)->GetStringUTFChars(env, name, NULL);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (*env)->ReleaseStringUTFChars(env, name, path);
#define FIND(result, name, ...) || (name = dlsym(library, #name)) == NULL
    return library == NULL NCCL_FUNCTIONS(FIND) ? (*env)->NewStringUTF(env, dlerror()) : NULL;
}

NATIVE(jint, cuda_Nccl, getVersion)
{
    int version = 0;
    ncclGetVersion(&version);
    return version;
}

NATIVE(jstring, cuda_Nccl, getErrorString, jint status)
{
    return (*env)->NewStringUTF(env, ncclGetErrorString(status));
}

NATIVE(jstring, cuda_Nccl, getLastError)
{
    return (*env)->NewStringUTF(env, ncclGetLastError(0));
}

NATIVE(jint, cuda_Nccl, getUniqueId, jbyteArray into)
{
    unique_id id = {{0}};
    int status = ncclGetUniqueId(&id);
    (*env)->SetByteArrayRegion(env, into, 0, sizeof id, id.bytes);
    return status;
}

NATIVE(jint, cuda_Nccl, commInitRank, jlongArray into, jint size, jbyteArray from, jint rank)
{
    unique_id id;
    jlong comm = 0;
    (*env)->GetByteArrayRegion(env, from, 0, sizeof id, id.bytes);
    int status = ncclCommInitRank(&comm, size, id, rank);
    (*env)->SetLongArrayRegion(env, into, 0, 1, &comm);
    return status;
}

NATIVE(jint, cuda_Nccl, commGetAsyncError, jlong comm)
{
    int error = 0;
    return ncclCommGetAsyncError(comm, &error) ?: error;
}

NATIVE(void, cuda_Nccl, commDestroy, jlong comm, jboolean abort)
{
    (abort ? ncclCommAbort : ncclCommDestroy)(comm);
}

NATIVE(jint, cuda_Nccl, group, jboolean start)
{
    return start ? ncclGroupStart() : ncclGroupEnd();
}

NATIVE(jint, cuda_Nccl, enqueue, jint function, jlong from, jlong to, jlong count, jint type, jint op, jint peer,
    jlong comm, jlong stream)
{
    switch (function) {
    case ALL_REDUCE:
        return ncclAllReduce(from, to, count, type, op, comm, stream);
    case REDUCE:
        return ncclReduce(from, to, count, type, op, peer, comm, stream);
    case BROADCAST:
        return ncclBroadcast(from, to, count, type, peer, comm, stream);
    case ALL_GATHER:
        return ncclAllGather(from, to, count, type, comm, stream);
    case REDUCE_SCATTER:
        return ncclReduceScatter(from, to, count, type, op, comm, stream);
    case SEND:
        return ncclSend(from, count, type, peer, comm, stream);
    default:
        return ncclRecv(to, count, type, peer, comm, stream);
    }
}
