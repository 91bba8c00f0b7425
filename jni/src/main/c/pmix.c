/*
 * The native half of io.rondo.bootstrap.PmixBootstrap. Only core calls are resolved and the structures are filled by hand,
 * because these alone are the same from PMIx 3 to 6. A process has one PMIx client, hence the static state.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pmix.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "jni_support.h"

#define FENCE_PENDING 1
#define CALLS(X) \
    X(Init) X(Finalize) X(Abort) X(Put) X(Commit) X(Get) X(Fence) X(Fence_nb) X(Error_string) X(Register_event_handler)

#define DECLARE(name) __typeof__(PMIx_##name) *name;
static struct {
    CALLS(DECLARE)
} pmix;

static pmix_proc_t self;
static atomic_int fence_status;
static sem_t fence_ended;
static atomic_bool server_lost;

static void copy_key(JNIEnv *env, jstring key, pmix_key_t into)
{
    (*env)->GetStringUTFRegion(env, key, 0, (*env)->GetStringLength(env, key), into);
}

/* The caller frees the result, which is NULL if the server has no such value. */
static pmix_value_t *get(JNIEnv *env, jint rank, jstring key)
{
    pmix_key_t name = {0};
    copy_key(env, key, name);
    pmix_proc_t owner = self;
    owner.rank = rank;
    pmix_value_t *value = NULL;
    return pmix.Get(&owner, name, NULL, 0, &value) == PMIX_SUCCESS ? value : NULL;
}

static void on_fence(pmix_status_t status, UNUSED void *data)
{
    fence_status = status;
    sem_post(&fence_ended);
}

static void on_server_lost(UNUSED size_t id, UNUSED pmix_status_t status, UNUSED const pmix_proc_t *source,
                           UNUSED pmix_info_t info[], UNUSED size_t infos, UNUSED pmix_info_t results[],
                           UNUSED size_t result_count, pmix_event_notification_cbfunc_fn_t done, void *data)
{
    server_lost = true;
    if (done != NULL) {
        done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
    }
}

static void on_registered(UNUSED pmix_status_t status, UNUSED size_t id, UNUSED void *data)
{
}

NATIVE(jstring, bootstrap_PmixBootstrap, load, jstring file)
{
    const char *path = (*env)->GetStringUTFChars(env, file, NULL);
    /* Global, since the plug-ins of older releases expect to find the library's symbols that way. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    (*env)->ReleaseStringUTFChars(env, file, path);
#define RESOLVE(name) && (pmix.name = dlsym(library, "PMIx_" #name)) != NULL
    return library != NULL CALLS(RESOLVE) ? NULL : (*env)->NewStringUTF(env, dlerror());
}

NATIVE(jstring, bootstrap_PmixBootstrap, describe, jint status)
{
    return (*env)->NewStringUTF(env, pmix.Error_string(status));
}

NATIVE(jint, bootstrap_PmixBootstrap, init)
{
    /* PMIX_ERR_LOST_CONNECTION, and its forerunner in PMIx 3. */
    static pmix_status_t lost_connection[] = {-61, -101};
    pmix_status_t status = pmix.Init(&self, NULL, 0);
    if (status != PMIX_SUCCESS) {
        return status;
    }
    pmix.Register_event_handler(lost_connection, 2, NULL, 0, on_server_lost, on_registered, NULL);
    return self.rank;
}

NATIVE(jint, bootstrap_PmixBootstrap, getNumber, jint rank, jstring key)
{
    pmix_value_t *value = get(env, rank, key);
    jint number = value != NULL && value->type == PMIX_UINT32 ? (jint) value->data.uint32 : -1;
    free(value);
    return number;
}

NATIVE(jbyteArray, bootstrap_PmixBootstrap, getBytes, jint rank, jstring key)
{
    pmix_value_t *value = get(env, rank, key);
    jbyteArray bytes = NULL;
    if (value != NULL && value->type == PMIX_BYTE_OBJECT) {
        bytes = (*env)->NewByteArray(env, value->data.bo.size);
        if (bytes != NULL) {
            (*env)->SetByteArrayRegion(env, bytes, 0, value->data.bo.size, (jbyte *) value->data.bo.bytes);
        }
        free(value->data.bo.bytes);
    }
    free(value);
    return bytes;
}

NATIVE(jint, bootstrap_PmixBootstrap, publish, jstring key, jbyteArray bytes)
{
    pmix_key_t name = {0};
    copy_key(env, key, name);
    jbyte *elements = (*env)->GetByteArrayElements(env, bytes, NULL);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *) elements, (*env)->GetArrayLength(env, bytes)}};
    pmix_status_t status = pmix.Put(PMIX_GLOBAL, name, &value);
    (*env)->ReleaseByteArrayElements(env, bytes, elements, JNI_ABORT);
    return status == PMIX_SUCCESS ? pmix.Commit() : status;
}

NATIVE(jint, bootstrap_PmixBootstrap, collect)
{
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = true}};
    return pmix.Fence(NULL, 0, &collect, 1);
}

NATIVE(void, bootstrap_PmixBootstrap, startFence)
{
    fence_status = FENCE_PENDING;
    sem_init(&fence_ended, 0, 0);
    pmix_status_t status = pmix.Fence_nb(NULL, 0, NULL, 0, on_fence, NULL);
    if (status != PMIX_SUCCESS) {
        fence_status = status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status;
    }
}

NATIVE(jint, bootstrap_PmixBootstrap, awaitFence)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    long nanos = limit.tv_nsec + 1000000;
    limit = (struct timespec) {limit.tv_sec + nanos / 1000000000, nanos % 1000000000};
    if (fence_status == FENCE_PENDING) {
        sem_timedwait(&fence_ended, &limit);
    }
    return fence_status;
}

NATIVE(jboolean, bootstrap_PmixBootstrap, serverLost)
{
    return server_lost;
}

NATIVE(void, bootstrap_PmixBootstrap, abort, jint status, jstring reason)
{
    const char *text = (*env)->GetStringUTFChars(env, reason, NULL);
    pmix.Abort(status, text, NULL, 0);
    (*env)->ReleaseStringUTFChars(env, reason, text);
}

NATIVE(void, bootstrap_PmixBootstrap, close)
{
    pmix.Finalize(NULL, 0);
}
