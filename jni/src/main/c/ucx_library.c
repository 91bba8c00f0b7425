/* The native half of io.rondo.transport.ucx.Ucp, part one: loading UCX, its contexts, and what it says of itself. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "ucx.h"

struct ucx_functions ucx;

UCP(void, setVariable, jstring name, jstring value)
{
    const char *name_text = (*env)->GetStringUTFChars(env, name, NULL);
    const char *value_text = (*env)->GetStringUTFChars(env, value, NULL);
    setenv(name_text, value_text, 1);
    (*env)->ReleaseStringUTFChars(env, value, value_text);
    (*env)->ReleaseStringUTFChars(env, name, name_text);
}

UCP(jstring, load, jstring name)
{
    const char *path = (*env)->GetStringUTFChars(env, name, NULL);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (*env)->ReleaseStringUTFChars(env, name, path);
    if (library == NULL) {
        return (*env)->NewStringUTF(env, dlerror());
    }
    struct ucx_functions found;
#define FIND(function)                                          \
    if ((found.function = dlsym(library, #function)) == NULL) { \
        return (*env)->NewStringUTF(env, dlerror());            \
    }
    UCX_FUNCTIONS(FIND)
    if (ucx.ucp_init_version == NULL) {
        ucx = found;
    }
    return NULL;
}

UCP(jstring, version)
{
    return (*env)->NewStringUTF(env, ucx.ucp_get_version_string());
}

UCP(jstring, describeStatus, jint status)
{
    return (*env)->NewStringUTF(env, ucx.ucs_status_string(status));
}

UCP(jlong, createContext, jint ranks, jint local_ranks, jboolean wakeup)
{
    ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_REQUEST_SIZE | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS
            | UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
        .features = UCP_FEATURE_AM | UCP_FEATURE_TAG | (wakeup ? UCP_FEATURE_WAKEUP : 0),
        .request_size = sizeof(struct request),
        .estimated_num_eps = ranks,
        .estimated_num_ppn = local_ranks,
    };
    ucp_context_h context = NULL;
    /* The oldest interface that we rely on, whichever headers this is compiled with. */
    ucs_status_t status = ucx.ucp_init_version(1, 13, &params, NULL, &context);
    return handle_or(status, context);
}

UCP(void, destroyContext, jlong context)
{
    ucx.ucp_cleanup(POINTER(context));
}

UCP(jboolean, supportsCuda, jlong context)
{
    ucp_context_attr_t attributes = {.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    return ucx.ucp_context_query(POINTER(context), &attributes) == UCS_OK
        && (attributes.memory_types & UCS_BIT(UCS_MEMORY_TYPE_CUDA)) != 0;
}

static jstring printed_by(JNIEnv *env, void (*print)(void *, FILE *), void *subject)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (stream != NULL) {
        print(subject, stream);
        fclose(stream);
    }
    jstring printed = (*env)->NewStringUTF(env, text == NULL ? "" : text);
    free(text);
    return printed;
}

static void print_settings(UNUSED void *nothing, FILE *stream)
{
    ucp_config_t *config;
    if (ucx.ucp_config_read(NULL, NULL, &config) == UCS_OK) {
        ucx.ucp_config_print(config, stream, NULL, UCS_CONFIG_PRINT_CONFIG);
        ucx.ucp_config_release(config);
    }
}

UCP(jstring, printSettings)
{
    return printed_by(env, print_settings, NULL);
}

UCP(jstring, printContext, jlong context)
{
    return printed_by(env, (void (*)(void *, FILE *)) ucx.ucp_context_print_info, POINTER(context));
}

UCP(jstring, printConnection, jlong endpoint)
{
    return printed_by(env, (void (*)(void *, FILE *)) ucx.ucp_ep_print_info, POINTER(endpoint));
}

UCP(jlong, register, jlong context, jlong address, jlong bytes, jboolean host_memory)
{
    ucp_mem_map_params_t params = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH
            | (host_memory ? UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE : 0),
        .address = POINTER(address),
        .length = bytes,
        .memory_type = UCS_MEMORY_TYPE_HOST,
    };
    ucp_mem_h registration = NULL;
    ucs_status_t status = ucx.ucp_mem_map(POINTER(context), &params, &registration);
    return handle_or(status, registration);
}

UCP(void, unregister, jlong context, jlong registration)
{
    ucx.ucp_mem_unmap(POINTER(context), POINTER(registration));
}
