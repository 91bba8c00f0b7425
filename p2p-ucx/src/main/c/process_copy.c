/* The native half of io.rondo.memory.ProcessCopy: copies between processes, and the count that vouches for an array. */
#define _GNU_SOURCE
#include <errno.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <sys/uio.h>

#include "jni_support.h"

#define MOVED 1

static atomic_int collections;
static jvmtiEnv *reporter;

/* Called within each pause of the collector, before it moves anything. */
static void JNICALL count_collection(UNUSED jvmtiEnv *jvmti)
{
    atomic_fetch_add(&collections, 1);
}

/* With -Xcheck:jni, each holder of an array gets a copy of its own. */
static int holds_in_place(JNIEnv *env, jarray sample)
{
    char *first = hold(env, sample);
    char *second = hold(env, sample);
    int same = first == second;
    release(env, sample, second);
    release(env, sample, first);
    return same;
}

NATIVE(jlong, memory_RawMemory, countCollections, jarray sample)
{
    JavaVM *vm;
    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = count_collection};
    int counting = holds_in_place(env, sample)
        && (*env)->GetJavaVM(env, &vm) == JNI_OK
        && (*vm)->GetEnv(vm, (void **) &reporter, JVMTI_VERSION_1_2) == JNI_OK
        && (*reporter)->AddCapabilities(reporter, &capabilities) == JVMTI_ERROR_NONE
        && (*reporter)->SetEventCallbacks(reporter, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE
        && (*reporter)->SetEventNotificationMode(reporter, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL)
            == JVMTI_ERROR_NONE;
    return counting ? ADDRESS(&collections) : 0;
}

/* The JVM must not call into a library that went with its class loader. */
JNIEXPORT void JNICALL JNI_OnUnload(UNUSED JavaVM *vm, UNUSED void *reserved)
{
    if (reporter != NULL) {
        (*reporter)->DisposeEnvironment(reporter);
    }
}

NATIVE(jint, memory_RawMemory, collections)
{
    return atomic_load(&collections);
}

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
