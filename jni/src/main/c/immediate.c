/* The native half of io.rondo.protocol.ImmediatePath: a small message sent or received in one call. */
#define _GNU_SOURCE
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "immediate.h"

#define IMMEDIATE(result, name, ...) NATIVE(result, protocol_ImmediatePath, name, ##__VA_ARGS__)

/* As in ImmediatePath.java. */
#define DECLINED (-1)
#define NEEDS_PROGRESS_THREAD (-2)
#define NATIVE_ORDER (1L << 35)
#define TICKET_MASK INT32_MAX
enum { BUSY = 1, HAS_PREPOSTED = 2, SHARED = 4 };

/* As in Frames.java. */
#define EAGER_ONLY 4
#define ANY_TAG (-1)

/* A rank that only sends to a peer must look now and then whether that has paused it. */
#define SENDS_PER_LOOK 256

/* Reading the clock takes as long as a few looks, and most waits end before this many. */
#define SPINS_PER_CLOCK_READ 64
/* How long other peers' frames may lie unread. Most are early messages, which are better left where they are. */
#define GRACE_MICROS 20
#define SLOW_YIELD_MICROS 1000
#define CROWDED_MICROS 50000
/* Only Java notices a stall. */
#define LONGEST_WAIT_MICROS 100000

struct peer {
    struct endpoint *endpoint; /* NULL until Java has connected */
    jint most_bytes;
    jint sends_since_look;
    jlong counters[4]; /* messages and bytes sent, and received */
};

static jlong now_micros(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool has_news(struct transport *transport, const struct endpoint *awaited)
{
    return transport != NULL && transport->has_news(transport, awaited);
}

static void sleep_on_doorbell(struct immediate *rank)
{
    struct pollfd pipe = {.fd = rank->doorbell.pipe, .events = POLLIN};
    char rings[256];
    if (poll(&pipe, 1, LONGEST_WAIT_MICROS / 1000) > 0) {
        UNUSED ssize_t forgotten = read(pipe.fd, rings, sizeof rings);
    }
}

/* Spins, yields and sleeps as Backoff.java does, for the same reasons. */
bool immediate_wait_by_the_clock(struct immediate *rank, struct wait *wait, const struct endpoint *awaited)
{
    if (wait->since == 0 && rank->spin_micros > 0) {
        *wait = (struct wait) {SPINS_PER_CLOCK_READ, -1};
        return true;
    }
    jlong now = now_micros();
    wait->since = wait->since > 0 ? wait->since : now;
    jlong idle = now - wait->since;
    bool may_stay = rank->permissions & MAY_STAY && !rank->shared;
    bool past_grace = idle >= GRACE_MICROS || idle >= rank->spin_micros;
    if (__atomic_load_n(&rank->wanted, __ATOMIC_SEQ_CST) || idle >= LONGEST_WAIT_MICROS
        || (past_grace && (!may_stay || has_news(rank->near, awaited) || has_news(rank->far, awaited)))) {
        return false;
    }
    if (idle < rank->spin_micros) {
        wait->spins = SPINS_PER_CLOCK_READ;
    } else if (idle < rank->sleep_after_micros && now >= rank->crowded_until) {
        sched_yield();
        jlong back = now_micros();
        rank->crowded_until = back - now > SLOW_YIELD_MICROS ? back + CROWDED_MICROS : 0;
    } else if (rank->far != NULL) {
        return false; /* UCX rings no doorbell. */
    } else if (!rank->announced_sleep || !__atomic_load_n(rank->doorbell.asleep, __ATOMIC_SEQ_CST)) {
        rank->announced_sleep = true; /* The caller looks once more before we sleep. */
        __atomic_store_n(rank->doorbell.asleep, 1, __ATOMIC_SEQ_CST);
    } else {
        sleep_on_doorbell(rank);
    }
    return true;
}

static inline struct peer *connected(struct immediate *rank, jint peer)
{
    return peer < rank->peer_count && rank->peers[peer].endpoint != NULL ? &rank->peers[peer] : NULL;
}

/* Whether a receive that was preposted before a ticket could take a message that this one accepts. */
static inline bool would_overtake(struct immediate *rank, uint32_t ticket, jint peer, jint context, jint tag)
{
    for (uint32_t earlier = rank->first_ticket; earlier != ticket; earlier++) {
        struct preposted *other = &rank->preposted[earlier % PREPOSTED_SLOTS];
        if (other->peer == peer && other->context == context && (other->tag == tag || other->tag == ANY_TAG || tag == ANY_TAG)) {
            return true;
        }
    }
    return false;
}

/* Waits for the peer's next frame, and receives it if it is a whole message that matches and fits. */
static inline jlong take(JNIEnv *env, struct immediate *rank, struct peer *peer, jint context, jint source, jint tag,
                         jobject buffer, jlong plain)
{
    struct user_data into = resolve_plain(env, buffer, plain);
    struct endpoint *endpoint = peer->endpoint;
    struct wait wait = {0, 0};
    const struct frame *frame;
    jlong frame_bytes;
    while ((frame = endpoint->peek(endpoint, &frame_bytes)) == NULL) {
        if (frame_bytes < 0 || !immediate_wait(rank, &wait, endpoint)) {
            return DECLINED;
        }
    }
    jlong bytes = frame_bytes - sizeof *frame;
    /* The head's lowest bit says that the values are in native order; swapped ones have another bit, and do not match. */
    if (bytes < 0 || bytes > (jint) plain || (frame->head & ~1L) != ((jlong) context << 32 | EAGER_ONLY)) {
        return DECLINED;
    }
    jint found_tag = frame->word >> 32;
    if ((jint) frame->word != source || found_tag < 0 || (tag != found_tag && tag != ANY_TAG)) {
        return DECLINED;
    }
    write_user(env, into, frame->data, bytes);
    endpoint->consume(endpoint, frame_bytes);
    peer->sends_since_look = 0;
    peer->counters[2]++;
    peer->counters[3] += bytes;
    return (jlong) found_tag << 32 | bytes;
}

IMMEDIATE(jint, sendNow, jlong handle, jint world_rank, jint context, jint source, jint tag, jobject buffer, jlong plain)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_SEND)) {
        return NOT_SENT;
    }
    struct peer *peer = connected(rank, world_rank);
    jint bytes = (jint) plain;
    enum sent sent = NOT_SENT;
    if (peer != NULL && bytes <= peer->most_bytes) {
        jlong news = 0;
        if (++peer->sends_since_look == SENDS_PER_LOOK) {
            peer->sends_since_look = 0;
            peer->endpoint->peek(peer->endpoint, &news);
        }
        jlong head = (jlong) context << 32 | EAGER_ONLY | (plain & NATIVE_ORDER ? 1 : 0);
        sent = peer->endpoint->send(env, peer->endpoint, head, (jlong) tag << 32 | source, resolve_plain(env, buffer, plain), bytes);
        if (sent != NOT_SENT) {
            peer->counters[0]++;
            peer->counters[1] += bytes;
            sent = news != 0 ? SENT_AND_NEEDS_POLL : sent;
        }
    }
    immediate_exit(rank);
    return sent;
}

IMMEDIATE(jlong, receiveNow, jlong handle, jint world_rank, jint context, jint source, jint tag, jobject buffer, jlong plain)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_RECEIVE)) {
        return DECLINED;
    }
    struct peer *peer = connected(rank, world_rank);
    jlong found = peer == NULL || would_overtake(rank, rank->next_ticket, world_rank, context, tag)
                      ? DECLINED
                      : take(env, rank, peer, context, source, tag, buffer, plain);
    immediate_exit(rank);
    return found;
}

/* A buffer for more than one frame would only be handed over to Java later, and meanwhile keep its sender waiting. */
IMMEDIATE(jint, prepost, jlong handle, jint world_rank, jint context, jint tag, jint room, jobjectArray slots, jobject receive)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_RECEIVE)) {
        return DECLINED;
    }
    struct peer *peer = connected(rank, world_rank);
    jint result = DECLINED;
    if (peer != NULL && room <= peer->most_bytes && rank->next_ticket - rank->first_ticket < PREPOSTED_SLOTS) {
        result = rank->permissions & MAY_POST ? (jint) (rank->next_ticket & TICKET_MASK) : NEEDS_PROGRESS_THREAD;
    }
    if (result >= 0) {
        rank->preposted[result % PREPOSTED_SLOTS] = (struct preposted) {world_rank, context, tag};
        (*env)->SetObjectArrayElement(env, slots, result % PREPOSTED_SLOTS, receive);
        __atomic_store_n(&rank->next_ticket, rank->next_ticket + 1, __ATOMIC_RELAXED);
    }
    immediate_exit(rank);
    return result;
}

IMMEDIATE(jlong, finishNow, jlong handle, jint ticket, jint source, jobject buffer, jlong plain)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_RECEIVE)) {
        return DECLINED;
    }
    uint32_t place = (ticket - rank->first_ticket) & TICKET_MASK;
    struct preposted *receive = &rank->preposted[ticket % PREPOSTED_SLOTS];
    jlong found = DECLINED;
    if (place < rank->next_ticket - rank->first_ticket && receive->peer >= 0
        && !would_overtake(rank, rank->first_ticket + place, receive->peer, receive->context, receive->tag)) {
        found = take(env, rank, &rank->peers[receive->peer], receive->context, source, receive->tag, buffer, plain);
    }
    if (found >= 0) {
        receive->peer = -1;
        while (rank->first_ticket != rank->next_ticket && rank->preposted[rank->first_ticket % PREPOSTED_SLOTS].peer < 0) {
            rank->first_ticket++;
        }
    }
    immediate_exit(rank);
    return found;
}

/* What follows is for the holder of Java's lock. */

IMMEDIATE(jint, shutOut, jlong handle, jboolean wait, jboolean for_program)
{
    struct immediate *rank = POINTER(handle);
    while (__atomic_exchange_n(&rank->held, 1, __ATOMIC_ACQUIRE)) {
        if (!wait) {
            return BUSY;
        }
        __atomic_store_n(&rank->wanted, 1, __ATOMIC_SEQ_CST);
        ring_doorbell(rank->doorbell);
        sched_yield();
    }
    __atomic_store_n(&rank->wanted, 0, __ATOMIC_RELAXED);
    if (for_program) {
        note_user(rank, env);
    }
    return (rank->first_ticket != rank->next_ticket ? HAS_PREPOSTED : 0) | (rank->shared ? SHARED : 0);
}

IMMEDIATE(void, admit, jlong handle, jint permissions)
{
    struct immediate *rank = POINTER(handle);
    rank->permissions = permissions;
    immediate_exit(rank);
}

IMMEDIATE(jint, takePreposted, jlong handle)
{
    struct immediate *rank = POINTER(handle);
    while (rank->first_ticket != rank->next_ticket) {
        uint32_t slot = rank->first_ticket++ % PREPOSTED_SLOTS;
        if (rank->preposted[slot].peer >= 0) {
            return slot;
        }
    }
    return DECLINED;
}

IMMEDIATE(jint, nextTicket, jlong handle)
{
    return __atomic_load_n(&((struct immediate *) POINTER(handle))->next_ticket, __ATOMIC_RELAXED);
}

IMMEDIATE(jint, stateBytes)
{
    return sizeof(struct immediate);
}

static bool always(UNUSED struct transport *transport, UNUSED const struct endpoint *awaited)
{
    return true;
}

/* A transport that has no native half, as a test's may not, must be polled from Java. */
static struct transport *watched(jlong transport)
{
    static struct transport opaque = {always};
    return transport == 0 ? &opaque : POINTER(transport);
}

IMMEDIATE(jlong, start, jobject state, jlong near, jboolean has_far, jlong far, jlong asleep, jint pipe, jint spin_micros,
          jint sleep_after_micros)
{
    struct immediate *rank = (*env)->GetDirectBufferAddress(env, state);
    rank->near = watched(near);
    rank->far = has_far ? watched(far) : NULL;
    rank->doorbell = (struct doorbell) {POINTER(asleep), pipe};
    rank->spin_micros = spin_micros;
    rank->sleep_after_micros = sleep_after_micros;
    return ADDRESS(rank);
}

/* Without memory for the table, the peer just takes the general path. */
IMMEDIATE(void, setPeer, jlong handle, jint peer, jlong endpoint, jint most_bytes)
{
    struct immediate *rank = POINTER(handle);
    if (peer >= rank->peer_count) {
        jint count = 2 * peer + 1;
        struct peer *larger = realloc(rank->peers, count * sizeof *larger);
        if (larger == NULL) {
            return;
        }
        memset(larger + rank->peer_count, 0, (count - rank->peer_count) * sizeof *larger);
        rank->peers = larger;
        rank->peer_count = count;
    }
    rank->peers[peer].endpoint = POINTER(endpoint);
    rank->peers[peer].most_bytes = most_bytes;
}

IMMEDIATE(void, takeCounters, jlong handle, jint peer, jlongArray into)
{
    struct immediate *rank = POINTER(handle);
    struct peer none = {0};
    struct peer *counted = peer < rank->peer_count ? &rank->peers[peer] : &none;
    (*env)->SetLongArrayRegion(env, into, 0, 4, counted->counters);
    memset(counted->counters, 0, sizeof counted->counters);
}

IMMEDIATE(void, stop, jlong handle)
{
    struct immediate *rank = POINTER(handle);
    free(rank->peers);
    rank->peers = NULL;
    rank->peer_count = 0;
    /* The doorbell is about to be unmapped, and threads that come too late still take the lock. */
    static jlong awake;
    rank->doorbell.asleep = &awake;
}
