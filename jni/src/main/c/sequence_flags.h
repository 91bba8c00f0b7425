/*
 * The native half of io.rondo.collective.segment.SequenceFlags, which explains the protocol. It is in C so that a small
 * collective is one native call, at full speed before the JIT compiler has run.
 *
 *   segment    | flags of rank 0 | flags of rank 1 | ... | 4 slots of rank 0 | 4 slots of rank 1 | ...
 *   flags      | finished | 16 flag lines |
 *   flag line  | sequence number | signature | size | up to 104 bytes of data |
 *
 * A sequence number is (call << PHASE_BITS) + 2 * phase. Numbers may overflow; only their differences matter.
 */
#ifndef RONDO_SEQUENCE_FLAGS_H
#define RONDO_SEQUENCE_FLAGS_H

#include <stdbool.h>

#include "doorbell.h"

#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)

#define LINES 16
#define SLOTS 4
#define PHASE_BITS 26
#define PHASE 2
#define ON_DEVICE 1 /* Added to a sequence number: the rank has device buffers, and has published nothing yet. */

/* The constants of SequenceFlags. */
#define EVERYONE (-1)
#define ARRIVED (-1)
#define WAITING (-2)
#define NOT_ALL (-3)

/* The fields of a signature, as in io.rondo.collective.schedule.CallSignature. */
#define KIND_BITS 0x1fUL
#define OPERATOR_BITS (0xfUL << 5)
#define TYPE_BITS (0x1fUL << 9)
#define ORDER_BITS (0x3UL << 14)
#define ROOT_BITS (0xffffffUL << 16)
#define DIGEST_BITS (~0UL << 40)

/* Processors fetch cache lines in pairs, so each of these takes two. */
struct flag_line {
    uint64_t sequence;
    uint64_t signature;
    uint64_t size;
    char data[104];
};

struct flags {
    _Alignas(128) uint64_t finished; /* The rank has read all that it needs of the phases below this one. */
    _Alignas(128) struct flag_line lines[LINES];
};

/* One rank's private view of a segment. */
struct view {
    struct flags *flags;
    char *slots;
    jint rank;
    jint ranks;
    jint slot_bytes;
    uint64_t next;            /* the phase that this rank publishes next */
    uint64_t finished_by_all; /* as far as this rank has seen */
    uint64_t line_free_at[LINES];
    uint64_t slot_free_at[SLOTS];
    uint64_t awaited;         /* what the last look missed: a phase, or if waits_for_room a value of `finished` */
    jint awaited_source;
    bool waits_for_room;
    struct doorbell doorbells[];
};

INLINE bool reached(uint64_t sequence, uint64_t target)
{
    return (int64_t) (sequence - target) >= 0;
}

/* Places follow from the sequence number alone, so a failed call cannot leave the ranks out of step. */
INLINE unsigned line_index(uint64_t sequence)
{
    return ((sequence >> PHASE_BITS) + 5 * (sequence / PHASE)) % LINES;
}

INLINE unsigned slot_index(uint64_t sequence)
{
    return (2 * (sequence >> PHASE_BITS) + sequence / PHASE) % SLOTS;
}

INLINE bool fits_in_line(jint bytes)
{
    return bytes <= (jint) sizeof(((struct flag_line *) NULL)->data);
}

INLINE struct flag_line *line_of(const struct view *view, jint peer, uint64_t sequence)
{
    return &view->flags[peer].lines[line_index(sequence)];
}

INLINE char *data_of(const struct view *view, jint peer, uint64_t sequence, jint bytes)
{
    return fits_in_line(bytes) ? line_of(view, peer, sequence)->data
                               : view->slots + ((size_t) peer * SLOTS + slot_index(sequence)) * view->slot_bytes;
}

/* With a fence no sleeper misses the news. Without one it may, and must be rung again later. */
INLINE void wake_others(const struct view *view, bool fence)
{
    if (fence) {
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    }
    for (jint peer = 0; peer < view->ranks; peer++) {
        if (peer != view->rank && __atomic_load_n(view->doorbells[peer].asleep, __ATOMIC_RELAXED)) {
            ring_doorbell(view->doorbells[peer]);
        }
    }
}

/* A value beyond the next phase stems from this very phase, or is so old that the numbers have overflowed since. */
static inline bool is_free(struct view *view, uint64_t free_at)
{
    if (reached(view->finished_by_all, free_at) || !reached(view->next, free_at)) {
        return true;
    }
    uint64_t least = view->next;
    for (jint peer = 0; peer < view->ranks; peer++) {
        uint64_t finished = peer == view->rank ? least : LOAD(view->flags[peer].finished);
        least = reached(finished, least) ? least : finished;
    }
    view->finished_by_all = least;
    view->awaited = free_at;
    view->waits_for_room = true;
    return reached(least, free_at);
}

/* Where to write the data of the next phase; NULL while another rank may still read what lies there. */
INLINE char *reserve(struct view *view, uint64_t call, jint bytes)
{
    if ((view->next ^ call << PHASE_BITS) >> PHASE_BITS != 0) {
        view->next = call << PHASE_BITS;
        STORE(view->flags[view->rank].finished, view->next);
    }
    uint64_t *line_free_at = &view->line_free_at[line_index(view->next)];
    uint64_t *slot_free_at = fits_in_line(bytes) ? line_free_at : &view->slot_free_at[slot_index(view->next)];
    if (!is_free(view, *line_free_at) || !is_free(view, *slot_free_at)) {
        return NULL;
    }
    *line_free_at = *slot_free_at = view->next + PHASE;
    return data_of(view, view->rank, view->next, bytes);
}

INLINE void publish(struct view *view, uint64_t signature, uint64_t size)
{
    struct flag_line *line = line_of(view, view->rank, view->next);
    line->signature = signature;
    line->size = size;
    STORE(line->sequence, view->next);
    STORE(view->flags[view->rank].finished, view->next);
    wake_others(view, true);
}

/* A field that is 0 agrees with any value. */
INLINE bool conflict(uint64_t one, uint64_t other)
{
    static const uint64_t fields[] = {KIND_BITS, OPERATOR_BITS, TYPE_BITS, ORDER_BITS, ROOT_BITS, DIGEST_BITS};
    for (size_t i = 0; one != other && i < sizeof fields / sizeof *fields; i++) {
        if (one & fields[i] && other & fields[i] && (one ^ other) & fields[i]) {
            return true;
        }
    }
    return false;
}

/* ARRIVED, WAITING, or a rank whose call is unlike ours. It looks on after a late rank, so that cache misses overlap. */
INLINE jint look(struct view *view, uint64_t sequence, jint source, uint64_t signature, uint64_t size)
{
    jint result = ARRIVED;
    jint end = source == EVERYONE ? view->ranks : source + 1;
    for (jint peer = source == EVERYONE ? 0 : source; peer < end; peer++) {
        const struct flag_line *line = line_of(view, peer, sequence);
        if (peer == view->rank) {
            continue;
        } else if (LOAD(line->sequence) != sequence) {
            result = WAITING;
        } else if (conflict(line->signature, signature) || line->size != size) {
            return peer;
        }
    }
    if (result == WAITING) {
        view->awaited = sequence;
        view->awaited_source = source;
        view->waits_for_room = false;
    } else if (source == EVERYONE) {
        view->finished_by_all = sequence;
    }
    return result;
}

/* A rank that sleeps for want of room and misses this is woken by our next phase, which cannot need that rank first. */
INLINE void finish(struct view *view)
{
    STORE(view->flags[view->rank].finished, view->next);
    wake_others(view, false);
}

#endif
