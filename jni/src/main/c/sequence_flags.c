/* The native methods of io.rondo.collective.segment.SequenceFlags. */
#include <stdlib.h>

#include "sequence_flags.h"

#define FLAGS(result, name, ...) NATIVE(result, collective_segment_SequenceFlags, name, ##__VA_ARGS__)

/* In an instance method, `owner` is the object. */
#define VIEW ((struct view *) POINTER((*env)->GetLongField(env, owner, view_field)))

static jfieldID view_field;

FLAGS(jlong, segmentBytes, jint ranks, jint slot_bytes)
{
    return ranks * (sizeof(struct flags) + (size_t) SLOTS * slot_bytes);
}

FLAGS(jlong, open, jlong segment, jint rank, jint ranks, jint slot_bytes)
{
    view_field = (*env)->GetFieldID(env, owner, "view", "J");
    struct view *view = calloc(1, sizeof *view + ranks * sizeof(struct doorbell));
    if (view != NULL) {
        struct flags *flags = POINTER(segment);
        *view = (struct view) {.flags = flags, .slots = (char *) (flags + ranks), .rank = rank, .ranks = ranks, .slot_bytes = slot_bytes};
    }
    return ADDRESS(view);
}

FLAGS(void, connect, jint peer, jlong asleep, jint pipe)
{
    VIEW->doorbells[peer] = (struct doorbell) {POINTER(asleep), pipe};
}

FLAGS(void, close)
{
    free(VIEW);
}

FLAGS(jlong, reserve, jlong call, jint bytes)
{
    struct view *view = VIEW;
    char *data = reserve(view, call, bytes);
    return data == NULL ? -1 : data - (char *) view->flags;
}

FLAGS(void, publish, jlong signature, jlong size)
{
    struct view *view = VIEW;
    publish(view, signature, size);
    view->next += PHASE;
}

FLAGS(jint, poll, jint source)
{
    struct view *view = VIEW;
    const struct flag_line *own = line_of(view, view->rank, view->next - PHASE);
    return look(view, view->next - PHASE, source, own->signature, own->size);
}

FLAGS(jlong, dataOf, jint peer, jint bytes)
{
    struct view *view = VIEW;
    return data_of(view, peer, view->next - PHASE, bytes) - (char *) view->flags;
}

FLAGS(jlong, earlierSlot, jint peer, jint phases_ago)
{
    struct view *view = VIEW;
    return data_of(view, peer, view->next - PHASE * (1 + phases_ago), view->slot_bytes) - (char *) view->flags;
}

FLAGS(jlong, signatureOf, jint peer)
{
    struct view *view = VIEW;
    return line_of(view, peer, view->next - PHASE)->signature;
}

FLAGS(jlong, sizeOf, jint peer)
{
    struct view *view = VIEW;
    return line_of(view, peer, view->next - PHASE)->size;
}

FLAGS(void, finish)
{
    finish(VIEW);
}

/* Ranks may still be working in our slots, so none is used again until all have left the call. */
FLAGS(void, abandon, jlong call)
{
    struct view *view = VIEW;
    view->next = (uint64_t) (call + 1) << PHASE_BITS;
    for (int i = 0; i < SLOTS; i++) {
        view->slot_free_at[i] = view->next;
    }
    STORE(view->flags[view->rank].finished, view->next);
    wake_others(view, true);
}

FLAGS(jint, askAllOnDevice, jlong call)
{
    struct view *view = VIEW;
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

static bool has_any_reached(const struct view *view, uint64_t sequence)
{
    for (jint peer = 0; peer < view->ranks; peer++) {
        if (reached(LOAD(view->flags[peer].finished), sequence)) {
            return true;
        }
    }
    return false;
}

FLAGS(jboolean, hasAnyBegun, jlong call)
{
    return has_any_reached(VIEW, (uint64_t) call << PHASE_BITS);
}

FLAGS(jboolean, hasAnyFinishedAPhase, jlong call)
{
    return has_any_reached(VIEW, ((uint64_t) call << PHASE_BITS) + PHASE);
}

FLAGS(jboolean, waitsForRoom)
{
    return VIEW->waits_for_room;
}

static bool is_late(const struct view *view, jint peer)
{
    if (view->waits_for_room) {
        return peer != view->rank && !reached(LOAD(view->flags[peer].finished), view->awaited);
    }
    return (view->awaited_source == EVERYONE || view->awaited_source == peer)
           && (LOAD(line_of(view, peer, view->awaited)->sequence) & ~(uint64_t) ON_DEVICE) != view->awaited;
}

FLAGS(jboolean, isLate, jint peer)
{
    return is_late(VIEW, peer);
}

FLAGS(jboolean, hasLeft, jint peer)
{
    struct view *view = VIEW;
    return !view->waits_for_room && reached(LOAD(view->flags[peer].finished), view->awaited + PHASE) && is_late(view, peer);
}
