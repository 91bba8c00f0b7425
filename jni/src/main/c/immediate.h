/*
 * What lets a native call use a rank without Java's lock. The call takes a word by compare-and-swap, and so does every holder
 * of Java's lock, who on leaving writes down what such calls may do. See io.rondo.protocol.ImmediatePath.
 */
#ifndef RONDO_IMMEDIATE_H
#define RONDO_IMMEDIATE_H

#include "doorbell.h"
#include "frame.h"
#include "window.h"

/* The permissions, as ImmediatePath.java explains them. */
enum { MAY_SEND = 1, MAY_WAIT = 2, MAY_RECEIVE = 4, MAY_STAY = 8 };

#define PREPOSTED_SLOTS 256

struct immediate {
    int held;
    int wanted; /* by the holder of Java's lock */
    int permissions;
    bool shared; /* by several threads */
    bool announced_sleep;
    JNIEnv *user;

    jint spin_micros;
    jint sleep_after_micros;
    jlong crowded_until;
    struct doorbell doorbell;
    struct transport *near;
    struct transport *far;
    jint peer_count;
    struct peer *peers;
    jint last_sender; /* to a receive from any source */

    /* While a window is open whose origins may offer this rank work. */
    struct assist *assist;
    bool has_assisted; /* since the clock was last read */
    jlong assisted_at;

    /* By slot, the number of the last preposted receive that got its message here or was claimed by the matching engine. */
    jlong settled[PREPOSTED_SLOTS];
};

/* One wait. It starts as zeros. */
struct wait {
    unsigned spins;
    jlong since;
    bool has_napped;
};

static inline void immediate_exit(struct immediate *rank)
{
    if (rank->announced_sleep) {
        rank->announced_sleep = false;
        __atomic_store_n(rank->doorbell.asleep, 0, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&rank->held, 0, __ATOMIC_RELEASE);
}

static inline void note_user(struct immediate *rank, JNIEnv *env)
{
    if (rank->user != env) {
        rank->shared |= rank->user != NULL;
        rank->user = env;
    }
}

/* Takes the rank if it is free and has this permission. */
static inline bool immediate_enter(JNIEnv *env, struct immediate *rank, int permission)
{
    if (__atomic_exchange_n(&rank->held, 1, __ATOMIC_ACQUIRE)) {
        return false;
    }
    note_user(rank, env);
    if (!(rank->permissions & permission) || __atomic_load_n(&rank->wanted, __ATOMIC_RELAXED)) {
        immediate_exit(rank);
        return false;
    }
    return true;
}

bool immediate_wait_by_the_clock(struct immediate *rank, struct wait *wait, const struct endpoint *awaited);

/*
 * Pauses between two looks at what is awaited, whose writer rings our doorbell. Returns false once Java must take over.
 * `awaited` is the endpoint whose frames the caller looks at itself, or NULL.
 */
static inline bool immediate_wait(struct immediate *rank, struct wait *wait, const struct endpoint *awaited)
{
    if (rank->assist != NULL && assist_origins(rank->assist)) {
        rank->has_assisted = true;
    }
    if (wait->spins == 0) {
        return immediate_wait_by_the_clock(rank, wait, awaited);
    }
    wait->spins--;
#ifdef __x86_64__
    if (wait->since <= 0) {
        __builtin_ia32_lfence(); /* A pause takes a third as long as a message, but with none the looks hold up its writer. */
        return true;
    }
#endif
    spin_pause();
    return true;
}

#endif
