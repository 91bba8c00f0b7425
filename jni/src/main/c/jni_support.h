/* What every native file of the library shares. */
#ifndef RONDO_JNI_SUPPORT_H
#define RONDO_JNI_SUPPORT_H

#include <jni.h>
#include <stdint.h>

#define POINTER(address) ((void *) (uintptr_t) (address))
#define ADDRESS(pointer) ((jlong) (uintptr_t) (pointer))
#define UNUSED __attribute__((unused))
#define INLINE static inline __attribute__((always_inline))

/* Defines a static native method: NATIVE(jint, os_Linux, close, jint fd). */
#define NATIVE(result, class, name, ...) \
    JNIEXPORT result JNICALL Java_io_rondo_##class##_##name(UNUSED JNIEnv *env, UNUSED jclass owner, ##__VA_ARGS__)

/* Holds a spinning loop back for some tens of cycles. Most Arm cores ignore YIELD, which is meant for that. */
static inline void spin_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/*
 * Host memory arrives as (array, offset): a primitive array and a byte offset into it, or NULL and an address.
 * The collector cannot run between hold and release, so nothing in between may wait for another process.
 */
static inline char *hold(JNIEnv *env, jarray array)
{
    return array == NULL ? NULL : (*env)->GetPrimitiveArrayCritical(env, array, NULL);
}

static inline void release(JNIEnv *env, jarray array, char *held)
{
    if (array != NULL) {
        (*env)->ReleasePrimitiveArrayCritical(env, array, held, 0);
    }
}

static inline char *at(char *held, jlong offset)
{
    return POINTER(ADDRESS(held) + offset);
}

#endif
