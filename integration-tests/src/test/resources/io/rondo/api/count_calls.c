/* A JVMTI agent for CallCountIT. It counts the methods that a thread enters, the JDK's and native ones included. */
#include <jvmti.h>

static jvmtiEnv *jvmti;
static __thread jint entered;

static void JNICALL on_entry(jvmtiEnv *tool, JNIEnv *env, jthread thread, jmethodID method)
{
    entered++;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    jvmtiCapabilities capabilities = {.can_generate_method_entry_events = 1};
    jvmtiEventCallbacks callbacks = {.MethodEntry = on_entry};
    return (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION_1_2) || (*jvmti)->AddCapabilities(jvmti, &capabilities)
           || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

JNIEXPORT void JNICALL Java_io_rondo_api_CallCountIT_00024Program_watch(JNIEnv *env, jclass type, jthread thread)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, thread);
}

JNIEXPORT jint JNICALL Java_io_rondo_api_CallCountIT_00024Program_entered(JNIEnv *env, jclass type)
{
    return entered;
}
