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
#define NOT_PREPOSTED 0
enum { BUSY = 1, SHARED = 2 };

/* As in Frames.java, where 4 is EAGER_ONLY. */
#define EAGER_HEAD(context, plain) ((jlong) (context) << 32 | PLAIN_STAMP(plain) << 8 | 4)
#define ANY (-1)

/* A rank that only sends to a peer must look now and then whether that has paused it. */
#define SENDS_PER_LOOK 256

/* Reading the clock takes as long as a few looks, and most waits end before this many. */
#define SPINS_PER_CLOCK_READ 64
/* How long other peers' frames may lie unread. Most are early messages, which are better left where they are. */
#define GRACE_MICROS 20
#define NAP_MICROS 1000 /* See ring_doorbell_unfenced. */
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

static void sleep_on_doorbell(struct immediate *rank, int micros)
{
    struct pollfd pipe = {.fd = rank->doorbell.pipe, .events = POLLIN};
    char rings[256];
    if (poll(&pipe, 1, micros / 1000) > 0) {
        UNUSED ssize_t forgotten = read(pipe.fd, rings, sizeof rings);
    }
}

/* Spins, yields and sleeps as Backoff.java does, for the same reasons. */
bool immediate_wait_by_the_clock(struct immediate *rank, struct wait *wait, const struct endpoint *awaited)
{
    if (wait->since == 0 && rank->spin_micros > 0) {
        *wait = (struct wait) {.spins = SPINS_PER_CLOCK_READ, .since = -1};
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
    rank->assisted_at = rank->has_assisted ? now : rank->assisted_at;
    rank->has_assisted = false;
    idle = now - rank->assisted_at < idle ? now - rank->assisted_at : idle;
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
        wait->has_napped = false;
    } else {
        sleep_on_doorbell(rank, wait->has_napped ? LONGEST_WAIT_MICROS : NAP_MICROS);
        wait->has_napped = true;
    }
    return true;
}

static inline struct peer *connected(struct immediate *rank, jint peer)
{
    return peer < rank->peer_count && rank->peers[peer].endpoint != NULL ? &rank->peers[peer] : NULL;
}

/* The next peer in turn that has sent a frame, or NULL. */
static inline struct peer *next_sender(struct immediate *rank)
{
    for (jint looked = 0; looked < rank->peer_count; looked++) {
        rank->last_sender = rank->last_sender + 1 < rank->peer_count ? rank->last_sender + 1 : 0;
        struct peer *peer = connected(rank, rank->last_sender);
        jlong bytes;
        if (peer != NULL && peer->endpoint->peek(peer->endpoint, &bytes) != NULL) {
            return peer;
        }
    }
    return NULL;
}

/* Waits for the peer's next frame, or for anybody's, and receives it if it is a whole message that matches and fits. */
static inline jlong take(JNIEnv *env, struct immediate *rank, struct peer *peer, jint context, jint source, jint tag,
                         jobject buffer, jlong plain)
{
    struct user_data into = resolve_plain(env, buffer, plain);
    struct wait wait = {0};
    while (peer == NULL && (peer = next_sender(rank)) == NULL) {
        if (!immediate_wait(rank, &wait, NULL)) {
            return DECLINED;
        }
    }
    struct endpoint *endpoint = peer->endpoint;
    const struct frame *frame;
    jlong frame_bytes;
    while ((frame = endpoint->peek(endpoint, &frame_bytes)) == NULL) {
        if (frame_bytes < 0 || !immediate_wait(rank, &wait, endpoint)) {
            return DECLINED;
        }
    }
    jlong bytes = frame_bytes - sizeof *frame;
    /* The head's lowest bit says that the values are in native order; swapped ones have another bit, and do not match. */
    if (bytes < 0 || bytes > PLAIN_BYTES(plain) || (frame->head & ~1L) != EAGER_HEAD(context, plain)) {
        return DECLINED;
    }
    jint found_tag = frame->word >> 32;
    jint found_source = (jint) frame->word;
    if ((source != found_source && source != ANY) || found_tag < 0 || (tag != found_tag && tag != ANY)) {
        return DECLINED;
    }
    write_user(env, into, frame->data, bytes);
    endpoint->consume(endpoint, frame_bytes);
    peer->sends_since_look = 0;
    peer->counters[2]++;
    peer->counters[3] += bytes;
    return (jlong) found_tag << 32 | (jlong) (found_source & 0xff) << 24 | bytes;
}

IMMEDIATE(jint, sendNow, jlong handle, jint world_rank, jint context, jint source, jint tag, jobject buffer, jlong plain)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_SEND)) {
        return NOT_SENT;
    }
    struct peer *peer = connected(rank, world_rank);
    jint bytes = PLAIN_BYTES(plain);
    enum sent sent = NOT_SENT;
    if (peer != NULL && bytes <= peer->most_bytes) {
        jlong news = 0;
        if (++peer->sends_since_look == SENDS_PER_LOOK) {
            peer->sends_since_look = 0;
            peer->endpoint->peek(peer->endpoint, &news);
        }
        jlong head = EAGER_HEAD(context, plain) | PLAIN_IN_NATIVE_ORDER(plain);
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

IMMEDIATE(jlong, receiveNow, jlong handle, jint world_rank, jint context, jint source, jint tag, jobject buffer, jlong plain,
          jlong number)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_RECEIVE)) {
        return DECLINED;
    }
    struct peer *peer = source == ANY ? NULL : connected(rank, world_rank);
    jlong *settled = &rank->settled[(uint64_t) number % PREPOSTED_SLOTS];
    jlong found = DECLINED;
    if ((peer != NULL || source == ANY) && (number == NOT_PREPOSTED || *settled < number)) {
        found = take(env, rank, peer, context, source, tag, buffer, plain);
    }
    if (found != DECLINED && number != NOT_PREPOSTED) {
        *settled = number;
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
    return rank->shared ? SHARED : 0;
}

IMMEDIATE(void, admit, jlong handle, jint permissions)
{
    struct immediate *rank = POINTER(handle);
    rank->permissions = permissions;
    immediate_exit(rank);
}

IMMEDIATE(jboolean, claim, jlong handle, jlong number)
{
    jlong *settled = &((struct immediate *) POINTER(handle))->settled[number % PREPOSTED_SLOTS];
    bool open = *settled < number;
    *settled = open ? number : *settled;
    return open;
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
