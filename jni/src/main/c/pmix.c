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
#include <string.h>
#include <time.h>

#include "jni_support.h"

#define FENCE_PENDING 1
#define CALLS(X) \
    X(Init) X(Finalize) X(Abort) X(Put) X(Commit) X(Get) X(Fence) X(Fence_nb) X(Error_string) X(Register_event_handler) \
    X(Spawn)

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

static char *next_string(char **strings)
{
    char *string = *strings;
    *strings += strlen(string) + 1;
    return string;
}

/* Points a list, which has room for the NULL at its end, at the next strings. */
static char **fill_list(char **list, jint count, char **strings)
{
    for (jint i = 0; i < count; i++) {
        list[i] = next_string(strings);
    }
    return list;
}

static void add_hint(pmix_app_t *app, const char *key, char *value)
{
    if (*value != '\0') {
        pmix_info_t *info = &app->info[app->ninfo++];
        strcpy(info->key, key);
        info->value = (pmix_value_t) {.type = PMIX_STRING, .data.string = value};
    }
}

NATIVE(jint, bootstrap_PmixBootstrap, startJob, jbyteArray string_array, jintArray number_array)
{
    jsize count = (*env)->GetArrayLength(env, number_array) / 3;
    pmix_app_t *apps = calloc(count, sizeof *apps);
    pmix_info_t *hints = calloc(2 * count, sizeof *hints);
    /* A string takes at least a byte, and those that are in no list make room for the NULLs. */
    char **lists = calloc((*env)->GetArrayLength(env, string_array), sizeof *lists);
    pmix_status_t status = PMIX_ERR_NOMEM;
    if (apps != NULL && hints != NULL && lists != NULL) {
        jbyte *bytes = (*env)->GetByteArrayElements(env, string_array, NULL);
        char *strings = (char *) bytes;
        char **list = lists;
        for (jsize i = 0; i < count; i++) {
            jint numbers[3];
            (*env)->GetIntArrayRegion(env, number_array, 3 * i, 3, numbers);
            apps[i] = (pmix_app_t) {.cwd = next_string(&strings), .maxprocs = numbers[0], .info = &hints[2 * i]};
            add_hint(&apps[i], PMIX_HOST, next_string(&strings));
            add_hint(&apps[i], PMIX_HOSTFILE, next_string(&strings));
            apps[i].info = apps[i].ninfo == 0 ? NULL : apps[i].info;
            apps[i].argv = fill_list(list, numbers[1], &strings);
            apps[i].env = fill_list(list + numbers[1] + 1, numbers[2], &strings);
            apps[i].cmd = apps[i].argv[0];
            list += numbers[1] + numbers[2] + 2;
        }
        pmix_nspace_t started;
        status = pmix.Spawn(NULL, 0, apps, count, started);
        (*env)->ReleaseByteArrayElements(env, string_array, bytes, JNI_ABORT);
    }
    free(lists);
    free(hints);
    free(apps);
    return status;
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
