/* Waiting for another rank inside a native call, and waking one that sleeps. */
#ifndef RONDO_WAIT_H
#define RONDO_WAIT_H

#include <sched.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include "jni_support.h"

/* A rank's io.rondo.transport.Doorbell. */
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

/* One wait: it spins, then yields its core, and gives up after the limit. Start it as {.spin_micros, .limit_micros}. */
struct wait {
    jint spin_micros;
    jint limit_micros;
    unsigned spins;
    jlong since;
};

static inline jlong now_micros(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Pauses between two looks at what is awaited. Returns false, without a pause, once the time is up. */
static inline bool keep_waiting(struct wait *wait)
{
    const unsigned spins_per_clock_read = 64;
    if (wait->spins > 0) {
        wait->spins--;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
        return true;
    }
    if (wait->limit_micros == 0) {
        return false;
    }
    if (wait->since == 0 && wait->spin_micros > 0) {
        /* Most waits end before a reading of the clock would. */
        wait->since = -1;
        wait->spins = spins_per_clock_read;
        return true;
    }
    jlong now = now_micros();
    wait->since = wait->since > 0 ? wait->since : now;
    if (now - wait->since >= wait->limit_micros) {
        return false;
    }
    if (now - wait->since < wait->spin_micros) {
        wait->spins = spins_per_clock_read;
    } else {
        sched_yield();
    }
    return true;
}

#endif
