/*
 * The native half of io.rondo.collective.segment.SequenceFlags, which explains the protocol. It is in C so that a small
 * collective is one native call, at full speed before the JIT compiler has run.
 *
 *   segment    | flags of rank 0 | flags of rank 1 | ... | 4 slots of rank 0 | 4 slots of rank 1 | ...
 *   flags      | finished | 16 flag lines |
 *   flag line  | sequence number | signature | its mask | size | up to 96 bytes of data |
 *
 * A sequence number is (call << PHASE_BITS) + 2 * phase. Numbers may overflow; only their differences matter.
 */
#define _GNU_SOURCE
#include <stdlib.h>

#include "frame.h"
#include "reduce.h"
#include "wait.h"

#define FLAGS(result, name, ...) NATIVE(result, collective_segment_SequenceFlags, name, ##__VA_ARGS__)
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
enum { BARRIER, BCAST, ALLGATHER, ALLTOALL, REDUCE };

/* Processors fetch cache lines in pairs, so each of these takes two. */
struct flag_line {
    uint64_t sequence;
    uint64_t signature;
    uint64_t mask;
    uint64_t size;
    char data[96];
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
static bool is_free(struct view *view, uint64_t free_at)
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

INLINE void publish(struct view *view, uint64_t signature, uint64_t mask, uint64_t size)
{
    struct flag_line *line = line_of(view, view->rank, view->next);
    line->signature = signature;
    line->mask = mask;
    line->size = size;
    STORE(line->sequence, view->next);
    STORE(view->flags[view->rank].finished, view->next);
    wake_others(view, true);
}

/* ARRIVED, WAITING, or a rank whose call is unlike ours. It looks on after a late rank, so that cache misses overlap. */
INLINE jint look(struct view *view, uint64_t sequence, jint source, uint64_t signature, uint64_t mask, uint64_t size)
{
    jint result = ARRIVED;
    jint end = source == EVERYONE ? view->ranks : source + 1;
    for (jint peer = source == EVERYONE ? 0 : source; peer < end; peer++) {
        const struct flag_line *line = line_of(view, peer, sequence);
        if (peer == view->rank) {
            continue;
        } else if (LOAD(line->sequence) != sequence) {
            result = WAITING;
        } else if (((line->signature ^ signature) & line->mask & mask) != 0 || line->size != size) {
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

FLAGS(jlong, segmentBytes, jint ranks, jint slot_bytes)
{
    return ranks * (sizeof(struct flags) + (size_t) SLOTS * slot_bytes);
}

FLAGS(jlong, open, jlong segment, jint rank, jint ranks, jint slot_bytes)
{
    struct view *view = calloc(1, sizeof *view + ranks * sizeof(struct doorbell));
    if (view != NULL) {
        struct flags *flags = POINTER(segment);
        *view = (struct view) {.flags = flags, .slots = (char *) (flags + ranks), .rank = rank, .ranks = ranks, .slot_bytes = slot_bytes};
    }
    return ADDRESS(view);
}

FLAGS(void, connect, jlong handle, jint peer, jlong asleep, jint pipe)
{
    ((struct view *) POINTER(handle))->doorbells[peer] = (struct doorbell) {POINTER(asleep), pipe};
}

FLAGS(void, close, jlong handle)
{
    free(POINTER(handle));
}

FLAGS(jlong, reserve, jlong handle, jlong call, jint bytes)
{
    struct view *view = POINTER(handle);
    char *data = reserve(view, call, bytes);
    return data == NULL ? -1 : data - (char *) view->flags;
}

FLAGS(void, publish, jlong handle, jlong signature, jlong mask, jlong size)
{
    struct view *view = POINTER(handle);
    publish(view, signature, mask, size);
    view->next += PHASE;
}

FLAGS(jint, poll, jlong handle, jint source)
{
    struct view *view = POINTER(handle);
    const struct flag_line *own = line_of(view, view->rank, view->next - PHASE);
    return look(view, view->next - PHASE, source, own->signature, own->mask, own->size);
}

FLAGS(jlong, locate, jlong handle, jint peer, jint phases_ago, jint bytes)
{
    struct view *view = POINTER(handle);
    return data_of(view, peer, view->next - PHASE * (1 + phases_ago), bytes) - (char *) view->flags;
}

FLAGS(void, finish, jlong handle)
{
    finish(POINTER(handle));
}

/* Ranks may still be working in our slots, so none is used again until all have left the call. */
FLAGS(void, abandon, jlong handle, jlong call)
{
    struct view *view = POINTER(handle);
    view->next = (uint64_t) (call + 1) << PHASE_BITS;
    for (int i = 0; i < SLOTS; i++) {
        view->slot_free_at[i] = view->next;
    }
    STORE(view->flags[view->rank].finished, view->next);
    wake_others(view, true);
}

FLAGS(jint, askAllOnDevice, jlong handle, jlong call)
{
    struct view *view = POINTER(handle);
    if (reserve(view, call, 0) == NULL) {
        return WAITING;
    }
    uint64_t *own = &line_of(view, view->rank, view->next)->sequence;
    if (*own != view->next + ON_DEVICE) {
        STORE(*own, view->next + ON_DEVICE);
        wake_others(view, true);
    }
    jint result = ARRIVED;
    for (jint peer = 0; peer < view->ranks; peer++) {
        uint64_t seen = LOAD(line_of(view, peer, view->next)->sequence);
        if (seen == view->next) {
            return NOT_ALL;
        }
        result = seen == view->next + ON_DEVICE ? result : WAITING;
    }
    view->awaited = view->next;
    view->awaited_source = EVERYONE;
    view->waits_for_room = false;
    view->next += result == ARRIVED ? PHASE : 0;
    return result;
}

FLAGS(jboolean, waitsForRoom, jlong handle)
{
    return ((struct view *) POINTER(handle))->waits_for_room;
}

static bool is_late(const struct view *view, jint peer)
{
    if (view->waits_for_room) {
        return peer != view->rank && !reached(LOAD(view->flags[peer].finished), view->awaited);
    }
    return (view->awaited_source == EVERYONE || view->awaited_source == peer)
           && (LOAD(line_of(view, peer, view->awaited)->sequence) & ~(uint64_t) ON_DEVICE) != view->awaited;
}

FLAGS(jboolean, isLate, jlong handle, jint peer)
{
    return is_late(POINTER(handle), peer);
}

FLAGS(jboolean, hasLeft, jlong handle, jint peer)
{
    struct view *view = POINTER(handle);
    return !view->waits_for_room && reached(LOAD(view->flags[peer].finished), view->awaited + PHASE) && is_late(view, peer);
}

/* Takes a one-phase collective's result out of the segment. Reductions go in rank order, as SharedFlatReduction does. */
INLINE void collect(const struct view *view, jint pattern, jint root, jint operator, jint type, jint bytes, char *result)
{
    if (pattern == BCAST) {
        move_bytes(result, data_of(view, root, view->next, bytes), bytes);
    } else if (pattern == REDUCE) {
        const char *sum = data_of(view, 0, view->next, bytes);
        for (jint peer = 1; peer < view->ranks; peer++, sum = result) {
            combine(operator, type, sum, data_of(view, peer, view->next, bytes), result, bytes);
        }
    } else {
        jint written = pattern == ALLTOALL ? view->ranks * bytes : bytes;
        jint ours = pattern == ALLTOALL ? view->rank * bytes : 0;
        for (jint peer = 0; peer < view->ranks; peer++) {
            move_bytes(result + peer * bytes, data_of(view, peer, view->next, written) + ours, bytes);
        }
    }
}

/* The buffers are held only to copy and combine, never while waiting. Called again, it goes on where it gave up. */
FLAGS(jint, runWhole, jlong handle, jlong call, jlong signature, jlong mask, jint pattern, jint root, jint operator,
      jint type, jint bytes, jobject input, jlong input_offset, jobject output, jlong output_offset, jint spin_micros,
      jint limit_micros)
{
    struct view *view = POINTER(handle);
    struct wait wait = {.spin_micros = spin_micros, .limit_micros = limit_micros};
    jint written = input == NULL ? 0 : pattern == ALLTOALL ? view->ranks * bytes : bytes;
    char *data;
    while ((data = reserve(view, call, written)) == NULL) {
        if (!keep_waiting(&wait)) {
            return WAITING;
        }
    }
    if (line_of(view, view->rank, view->next)->sequence != view->next) {
        if (input != NULL) {
            struct user_data from = resolve(env, input, input_offset);
            char *held = hold(env, from.array);
            move_bytes(data, at(held, from.offset), written);
            release(env, from.array, held);
        }
        publish(view, signature, mask, bytes);
    }
    if (output != NULL || pattern == BARRIER) {
        struct user_data to = output == NULL ? (struct user_data) {NULL, 0, DIRECT} : resolve(env, output, output_offset);
        jint result;
        while ((result = look(view, view->next, pattern == BCAST ? root : EVERYONE, signature, mask, bytes)) != ARRIVED) {
            if (result != WAITING || !keep_waiting(&wait)) {
                return result;
            }
        }
        if (output != NULL) {
            char *held = hold(env, to.array);
            collect(view, pattern, root, operator, type, bytes, at(held, to.offset));
            release(env, to.array, held);
        }
    }
    view->next += PHASE;
    finish(view);
    return ARRIVED;
}
