/* The native half of io.rondo.memory.ProcessCopy: copies between processes. */
#define _GNU_SOURCE
#include <errno.h>
#include <sys/uio.h>

#include "jni_support.h"

#define MOVED 1

NATIVE(jlong, memory_RawMemory, addressOfArray, jarray array)
{
    char *held = hold(env, array);
    release(env, array, held);
    return ADDRESS(held);
}

/* The kernel stops short only where memory is missing. */
static int outcome(ssize_t moved, size_t wanted)
{
    return moved < 0 ? -errno : (size_t) moved < wanted ? -EFAULT : 0;
}

/* The kernel copies the parts in order, so the count is read after all of the data. */
NATIVE(jint, memory_RawMemory, readAcross, jint pid, jlong address, jarray array, jlong offset, jlong bytes,
       jlong counter, jint count)
{
    jint count_now = count;
    size_t count_bytes = counter != 0 ? sizeof count_now : 0;
    char *held = hold(env, array);
    struct iovec local[] = {{at(held, offset), bytes}, {&count_now, count_bytes}};
    struct iovec remote[] = {{POINTER(address), bytes}, {POINTER(counter), count_bytes}};
    int result = outcome(process_vm_readv(pid, local, 2, remote, 2, 0), bytes + count_bytes);
    release(env, array, held);
    /* Where an array was, the collector may have given the memory back. */
    return count_now != count || (counter != 0 && result == -EFAULT) ? MOVED : result;
}

NATIVE(jint, memory_RawMemory, writeAcross, jint pid, jlong address, jarray array, jlong offset, jlong bytes)
{
    char *held = hold(env, array);
    struct iovec local = {at(held, offset), bytes};
    struct iovec remote = {POINTER(address), bytes};
    int result = outcome(process_vm_writev(pid, &local, 1, &remote, 1, 0), bytes);
    release(env, array, held);
    return result;
}
