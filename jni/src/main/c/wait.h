/* A bounded wait for a native call that holds Java's lock. */
#ifndef RONDO_WAIT_H
#define RONDO_WAIT_H

#include "doorbell.h"
#include "frame.h"

#define WHOLE_BUFFER (-1)
#define SPINS_PER_MICROSECOND 30

struct wait {
    jint spin_micros;
    jint limit_micros;
    jint spins;
};

static inline bool keep_waiting(struct wait *wait)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    jint micros = wait->spins++ / SPINS_PER_MICROSECOND;
    return micros < wait->limit_micros && micros < wait->spin_micros;
}

static inline struct user_data resolve(JNIEnv *env, jobject base, jlong offset)
{
    return resolve_plain(env, base, (jlong) (offset == WHOLE_BUFFER ? DIRECT : ANY_ARRAY) << 32);
}

#endif
