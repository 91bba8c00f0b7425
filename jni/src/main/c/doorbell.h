/* The native half of io.rondo.transport.Doorbell. */
#ifndef RONDO_DOORBELL_H
#define RONDO_DOORBELL_H

#include <unistd.h>

#include "jni_support.h"

struct doorbell {
    jlong *asleep;
    int pipe;
};

/* The fence keeps the look at the word behind the writing of the news, so that a sleeper misses neither. */
static inline void ring_doorbell(struct doorbell doorbell)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (__atomic_load_n(doorbell.asleep, __ATOMIC_RELAXED) && __atomic_exchange_n(doorbell.asleep, 0, __ATOMIC_RELAXED)) {
        UNUSED ssize_t written = write(doorbell.pipe, "", 1); /* A full pipe is readable anyway. */
    }
}

#endif
