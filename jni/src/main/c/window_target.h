/* What window.c and window_across.c share: an origin's view of one target, and how memory is updated atomically. */
#ifndef RONDO_WINDOW_TARGET_H
#define RONDO_WINDOW_TARGET_H

#include <sched.h>

#include "immediate.h"
#include "reduce.h"

#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* How much is done under one hold of the lock, and while the collector is held off. */
#define LOCKED_PIECE (128 << 10)
#define COPIED_PIECE (8 << 20)
#define SPINS_BEFORE_YIELD 200

/* Makes the accumulates to one window of one rank atomic. Its holder never waits, not even for the JVM. */
struct lock {
    int held;
    int has_starved;
};

/* What the owner of a dynamic window has attached, as in RegionTable.java. */
struct regions {
    jlong version;
    jlong count;
    jlong partial;
    struct region {
        jlong displacement;
        jlong bytes;
        jlong address;
    } listed[];
};

struct target {
    struct immediate *rank;
    struct lock *lock;
    bool closed;

    /* For a dynamic window. */
    const struct regions *regions;
    jlong *uses; /* this rank's count; see WindowSegment.java */
    jlong flushed_version; /* Java has located every access since the last flush in this table or a later one. */
    jint last_region;

    /* The rest is for a window that is not mapped here. */
    jint pid;
    jlong lock_there;
    struct assist *assist;
    struct doorbell doorbell;
    struct pending *pending;
    jint error; /* the first since Java last asked */
    jint offers_to_skip;
    jint misses;
    bool has_fetched; /* since the last flush */
};

static inline void pause_or_yield(unsigned spins)
{
    if (spins >= SPINS_BEFORE_YIELD) {
        sched_yield();
    }
    spin_pause();
}

static inline void lock(struct lock *lock)
{
    for (unsigned spins = 0; __atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE);) {
        while (__atomic_load_n(&lock->held, __ATOMIC_RELAXED)) {
            if (spins >= SPINS_BEFORE_YIELD) {
                __atomic_store_n(&lock->has_starved, 1, __ATOMIC_RELAXED);
            }
            pause_or_yield(spins++);
        }
    }
}

/* A waiter may need this core, and must get it while the lock is free. */
static inline void unlock(struct lock *lock)
{
    __atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
    if (__atomic_load_n(&lock->has_starved, __ATOMIC_RELAXED)) {
        __atomic_store_n(&lock->has_starved, 0, __ATOMIC_RELAXED);
        sched_yield();
    }
}

static inline bool is_listed(struct target *target, jlong address, jlong bytes)
{
    jint count = target->regions->count;
    for (jint looked = 0; looked < count; looked++, target->last_region++) {
        target->last_region = target->last_region < count ? target->last_region : 0;
        const struct region *region = &target->regions->listed[target->last_region];
        if (address >= region->address && address - region->address <= region->bytes - bytes) {
            return true;
        }
    }
    return false;
}

/* Whether the table may have changed since Java located an access. One thread can do that before another's flush. */
static inline bool may_be_detached(struct target *target)
{
    return target->regions != NULL
        && (target->rank->shared || __atomic_load_n(&target->regions->version, __ATOMIC_SEQ_CST) != target->flushed_version);
}

static inline bool is_attached(struct target *target, jlong address, jlong bytes)
{
    for (unsigned spins = 0;; pause_or_yield(spins++)) {
        jlong version = __atomic_load_n(&target->regions->version, __ATOMIC_SEQ_CST);
        bool listed = is_listed(target, address, bytes);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (version % 2 == 0 && version == __atomic_load_n(&target->regions->version, __ATOMIC_RELAXED)) {
            return listed;
        }
    }
}

static inline jint operand_bytes(int operator, jint bytes)
{
    return operator == GET || operator == NO_OP ? 0 : operator == COMPARE_AND_SWAP ? 2 * bytes : bytes;
}

/* Stores the old value in `result` unless that is NULL, and returns whether there is a new one. */
static inline bool apply(int operator, int type, char *target, const char *operand, char *result, size_t bytes)
{
    if (result != NULL) {
        memcpy(result, target, bytes);
    }
    if (operator == GET || operator == NO_OP || (operator == COMPARE_AND_SWAP && memcmp(target, operand + bytes, bytes))) {
        return false;
    } else if (operator >= 0) {
        return combine(operator, type, target, operand, target, bytes);
    }
    move_bytes(target, operand, bytes);
    return true;
}

static inline void apply_atomically(struct lock *guard, int operator, int type, char *target, const char *operand,
                                    char *result, size_t bytes)
{
    lock(guard);
    apply(operator, type, target, operand, result, bytes);
    unlock(guard);
}

static inline struct user_data after(struct user_data data, jlong bytes)
{
    data.offset += bytes;
    return data;
}

/* Starts an access to a window that is not mapped here. The header's size is not used. */
void access_across(JNIEnv *env, struct target *target, struct record header, jlong bytes, struct user_data from,
                   struct user_data to);

/* Ends a call that has started a get into this buffer, which is NULL if Java keeps it alive. */
void defer_or_complete(JNIEnv *env, struct target *target, jobject buffer);

void complete_accesses(JNIEnv *env, struct target *target);

#endif
