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

/*
 * The same for streams of short frames, of whose time the fence would be a sixth. A rank that falls asleep just as the news is
 * written may miss both it and the ring. So every sleep begins with a nap of a millisecond, and then another look.
 */
static inline void ring_doorbell_unfenced(struct doorbell doorbell)
{
    if (__atomic_load_n(doorbell.asleep, __ATOMIC_RELAXED)) {
        ring_doorbell(doorbell);
    }
}

#endif
