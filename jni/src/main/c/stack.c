/*
 * Has a thread whose stack is nearly full fail before a call of the library begins, and not in the middle of it. Only the JVM
 * knows how much stack Java may use, so it is asked to run a method further down, whenever a thread comes deeper than ever.
 */
#include "jni_support.h"

/* Ten times what a call's own frames take, and less than the least that the JVM keeps free for native code. */
#define RESERVE_BYTES (32 << 10)

static __thread uintptr_t deepest = UINTPTR_MAX;

static __attribute__((noinline)) void call_java_further_down(JNIEnv *env)
{
    char reserve[RESERVE_BYTES];
    __asm__ volatile("" : : "r"(reserve) : "memory"); /* Keeps the compiler from dropping it. */
    /* Any method will do but an empty one, which the JVM does not run. */
    jclass integer = (*env)->FindClass(env, "java/lang/Integer");
    jmethodID harmless = integer == NULL ? NULL : (*env)->GetStaticMethodID(env, integer, "signum", "(I)I");
    if (harmless != NULL) {
        (*env)->CallStaticIntMethod(env, integer, harmless, 0);
    }
}

bool has_stack(JNIEnv *env)
{
    uintptr_t here = (uintptr_t) __builtin_frame_address(0);
    if (here < deepest) {
        call_java_further_down(env);
        if ((*env)->ExceptionCheck(env)) {
            return false;
        }
        deepest = here;
    }
    return true;
}

NATIVE(void, os_Linux, requireStack)
{
    has_stack(env);
}
