/* The native side of io.rondo.junit.StandIn. */
#include "jni_support.h"

NATIVE(jobject, junit_StandIn, allocate, jclass type)
{
    return (*env)->AllocObject(env, type);
}
