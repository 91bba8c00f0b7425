/*
 * Accesses to a window on this node, as records that either side can carry out. io.rondo.rma.DirectPath has the reasons.
 */
#ifndef RONDO_WINDOW_H
#define RONDO_WINDOW_H

#include <stdalign.h>
#include <stdbool.h>

#include "jni_support.h"

/* As in Action.java. The operators of reduce.c count from 0. */
enum { REPLACE = -1, NO_OP = -2, COMPARE_AND_SWAP = -3, PUT = -4, GET = -5 };

/* The most data in one record, and the room for the records of a batch and for their results. */
#define MOST_IN_RECORD (16 << 10)
#define BATCH_BYTES (MOST_IN_RECORD + 48)
#define OFFER_SLOTS 16

/* One access. Its operand follows, padded to 8 bytes. */
struct record {
    int8_t operator;
    int8_t type;
    bool fetches;
    jint bytes;
    jlong address; /* 0 if the origin has found that it is detached */
};

/* Each side writes cache lines of its own, so that a short batch and its answer cost what a ping-pong does. */
struct batch {
    alignas(128) uint32_t offered; /* its ticket */
    jint bytes;
    jlong lock; /* in the target */
    char records[BATCH_BYTES];

    alignas(128) uint32_t done; /* the same, from the target */
    char results[BATCH_BYTES];
};

/*
 * Where the ranks of a node, one at a time, offer batches to one of them. Whichever side raises `claimed` past a batch's
 * ticket carries that out.
 */
struct assist {
    /* Among origins. */
    alignas(128) int taken;
    uint32_t tickets;

    /* The target's, until an origin takes batches back. */
    alignas(128) uint32_t claimed;
    uint32_t seen;

    struct batch slots[OFFER_SLOTS];
};

_Static_assert(sizeof(struct assist) <= 1 << 20, "the room in Doorbell.java");

void take_offer(struct assist *assist, uint32_t ticket);

/* Carries out a batch if one is on offer. Returns whether one was, or has been taken back since the last look. */
static inline bool assist_origins(struct assist *assist)
{
    uint32_t claimed = __atomic_load_n(&assist->claimed, __ATOMIC_RELAXED);
    if (__atomic_load_n(&assist->slots[(claimed + 1) % OFFER_SLOTS].offered, __ATOMIC_ACQUIRE) == claimed + 1) {
        take_offer(assist, ++claimed);
    }
    if (claimed == assist->seen) {
        return false;
    }
    assist->seen = claimed;
    return true;
}

#endif
