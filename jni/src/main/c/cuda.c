/*
 * The CUDA driver, opened at run time. Its functions take integers and pointers only, so a few general calls serve
 * nearly all of them, and the build needs no CUDA header. A call runs in the context that it is given (0: none needed),
 * and leaves the thread's current context as it was.
 */
#include "jni_support.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

enum { LAZY_PEER_ACCESS = 1, CAPTURE_MODE_RELAXED = 2, MOST_ARGUMENT_BYTES = 4096, WAIT_VALUE_32 = 1, MOST_BATCHED = 64 };

typedef struct {
    jbyte bytes[64];
} ipc_handle;

/* CUstreamBatchMemOpParams, as a wait until a word is at least a value. */
typedef struct {
    jlong operation;
    jlong address;
    jlong value;
    jlong unused[3];
} memory_operation;

typedef int (*any_function)(jlong, jlong, jlong, jlong, jlong);

static void *library;
static int (*get_context)(void **);
static int (*push_context)(void *);
static int (*pop_context)(void **);
static int (*exchange_capture_mode)(int *);
static int (*get_attributes)(unsigned, const int *, void **, jlong);
static int (*get_handle)(ipc_handle *, jlong);
static int (*open_handle)(jlong *, ipc_handle, unsigned);
static int (*batch_operations)(void *, unsigned, memory_operation *, unsigned);
static int (*launch_kernel)(
    void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);

/* What a call has changed about its thread. */
struct visit {
    bool pushed;
    int capture_mode;
};

/*
 * Most programs have the context current already, and pushing it takes one of the driver's locks. Without the relaxed mode,
 * allocating or freeing would spoil a graph that any thread of the program is capturing.
 */
static int enter(jlong context, struct visit *visit)
{
    if (context == 0) {
        return 0;
    }
    void *current = NULL;
    get_context(&current);
    *visit = (struct visit) {current != POINTER(context), CAPTURE_MODE_RELAXED};
    return (visit->pushed ? push_context(POINTER(context)) : 0) ?: exchange_capture_mode(&visit->capture_mode);
}

static int leave(jlong context, struct visit *visit, int status)
{
    void *popped;
    if (context != 0) {
        exchange_capture_mode(&visit->capture_mode);
    }
    if (visit->pushed) {
        pop_context(&popped);
    }
    return status;
}

#define IN_CONTEXT(context, call)                               \
    ({                                                          \
        struct visit visit = {0};                               \
        enter(context, &visit) ?: leave(context, &visit, call); \
    })

NATIVE(jstring, cuda_Cuda, load)
{
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == NULL) {
        return (*env)->NewStringUTF(env, dlerror());
    }
    get_context = dlsym(library, "cuCtxGetCurrent");
    push_context = dlsym(library, "cuCtxPushCurrent_v2");
    pop_context = dlsym(library, "cuCtxPopCurrent_v2");
    exchange_capture_mode = dlsym(library, "cuThreadExchangeStreamCaptureMode");
    get_attributes = dlsym(library, "cuPointerGetAttributes");
    get_handle = dlsym(library, "cuIpcGetMemHandle");
    open_handle = dlsym(library, "cuIpcOpenMemHandle_v2");
    batch_operations = dlsym(library, "cuStreamBatchMemOp_v2");
    launch_kernel = dlsym(library, "cuLaunchKernel");
    if (!get_context || !push_context || !pop_context || !exchange_capture_mode || !get_attributes || !get_handle
        || !open_handle || !launch_kernel || !batch_operations) {
        return (*env)->NewStringUTF(env, "libcuda.so.1 is older than CUDA 12.0");
    }
    return NULL;
}

NATIVE(jlong, cuda_Cuda, find, jstring name)
{
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    if (text == NULL) {
        return 0;
    }
    void *function = dlsym(library, text);
    (*env)->ReleaseStringUTFChars(env, name, text);
    return ADDRESS(function);
}

/* On x86-64 and AArch64 all five travel in registers, so a function that takes fewer, or narrower ones, is served too. */
NATIVE(jint, cuda_Cuda, call, jlong function, jlong context, jlong a, jlong b, jlong c, jlong d, jlong e)
{
    return IN_CONTEXT(context, ((any_function) POINTER(function))(a, b, c, d, e));
}

NATIVE(jlong, cuda_Cuda, askStream, jlong function, jlong context, jlong stream)
{
    jlong answer = 0;
    int status = IN_CONTEXT(context, ((any_function) POINTER(function))(stream, ADDRESS(&answer), 0, 0, 0));
    return status == 0 ? answer : -status;
}

NATIVE(jint, cuda_Cuda, awaitWords, jlong context, jlong stream, jlong first, jint stride, jint count)
{
    int status = 0;
    for (jint done = 0; done < count && status == 0;) {
        memory_operation waits[MOST_BATCHED];
        unsigned batched = 0;
        for (; batched < MOST_BATCHED && done < count; batched++, done++) {
            waits[batched] = (memory_operation) {WAIT_VALUE_32, first + (jlong) done * stride, 1, {0}};
        }
        status = IN_CONTEXT(context, batch_operations(POINTER(stream), batched, waits, 0));
    }
    return status;
}

NATIVE(jlong, cuda_Cuda, attribute, jint attribute, jlong address)
{
    jlong value = 0;
    void *place = &value;
    return get_attributes(1, &attribute, &place, address) == 0 ? value : 0;
}

NATIVE(jstring, cuda_Cuda, text, jlong address)
{
    return (*env)->NewStringUTF(env, POINTER(address));
}

NATIVE(jint, cuda_Cuda, getHandle, jlong context, jlong base, jbyteArray into)
{
    ipc_handle handle = {{0}};
    int status = IN_CONTEXT(context, get_handle(&handle, base));
    (*env)->SetByteArrayRegion(env, into, 0, sizeof handle, handle.bytes);
    return status;
}

NATIVE(jlong, cuda_Cuda, openHandle, jlong context, jbyteArray from)
{
    ipc_handle handle = {{0}};
    jlong address = 0;
    (*env)->GetByteArrayRegion(env, from, 0, sizeof handle, handle.bytes);
    int status = IN_CONTEXT(context, open_handle(&address, handle, LAZY_PEER_ACCESS));
    return status == 0 ? address : -status;
}

NATIVE(jint, cuda_Cuda, launch, jlong context, jlong stream, jlong kernel, jint groups, jint threads, jlongArray from,
    jint words)
{
    jlong argument[MOST_ARGUMENT_BYTES / sizeof(jlong)];
    void *arguments[] = {argument};
    (*env)->GetLongArrayRegion(env, from, 0, words, argument);
    return IN_CONTEXT(
        context, launch_kernel(POINTER(kernel), groups, 1, 1, threads, 1, 1, 0, POINTER(stream), arguments, NULL));
}
