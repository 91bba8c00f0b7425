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

#define BATCH_BYTES (60 << 10)

/* One access. Its operand follows, padded to 8 bytes. */
struct record {
    int8_t operator;
    int8_t type;
    bool fetches;
    bool across; /* a put or get whose operand is a struct origin_buffer */
    jint bytes;
    jlong address;
    char operand[];
};

struct origin_buffer {
    jlong pid;
    jlong address;
};

/*
 * Where the ranks of a node offer a batch of records to one of them. Whichever of the two raises `claimed` to the batch's
 * ticket carries it out. Each group of fields has cache lines of its own, so that an offer costs what a ping-pong does.
 */
struct assist {
    /* Among origins. */
    alignas(128) int taken;
    uint32_t tickets;

    /* The target's, until an origin takes a batch back. */
    alignas(128) uint32_t claimed;
    uint32_t seen;

    /* From the target. */
    alignas(128) uint32_t done;
    jint error;
    char results[BATCH_BYTES];

    /* From the origin. */
    alignas(128) uint32_t offered;
    jint bytes;
    jlong lock;
    char records[BATCH_BYTES];
};

_Static_assert(sizeof(struct assist) <= 128 << 10, "the room in Doorbell.java");

void take_offer(struct assist *assist, uint32_t ticket);

/* Carries out a batch if one is on offer. Returns whether one was, or has been since the last look. */
static inline bool assist_origins(struct assist *assist)
{
    uint32_t ticket = __atomic_load_n(&assist->offered, __ATOMIC_ACQUIRE);
    if (ticket == assist->seen) {
        return false;
    }
    take_offer(assist, ticket);
    return true;
}

#endif
