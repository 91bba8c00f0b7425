/*
 * The native half of io.rondo.transport.shm.Rings: queues of frames in shared memory, each with one writer and one
 * reader. They are in C because a JVM runs one native call at full speed from the start, whereas the same in Java takes
 * tens of milliseconds to compile, on the very core that the rank needs.
 *
 * A rank receives in one segment, its mailbox. It has a ring for every rank of the node, and lists the ranks that have
 * begun to write. The owner reads only their rings, so the others never take up memory.
 *
 *   mailbox  | number of writers | ... | writer 0 + 1 | writer 1 + 1 | ... | ring 0 | ring 1 | ...
 *   ring     | frames read, bulk read | writer is waiting | cell 0 | cell 1 | ... | bulk area |
 *   cell     | frame number + 1, frame length | a frame of up to 56 bytes |
 *
 * Every frame takes the next cell. A short one lies in the cell itself, so that it and the news of it cross between
 * cores as one cache line. A longer one lies in the bulk area, at a place that both sides work out from the lengths.
 * A cell's first word is never anything but a stamp, so old data cannot be mistaken for a new frame. Frame numbers and
 * bulk positions count on and overflow; only their differences and low bits matter.
 */
#define _GNU_SOURCE
#include <stdlib.h>

#include "doorbell.h"
#include "frame.h"

#define RINGS(result, name, ...) NATIVE(result, transport_shm_Rings, name, ##__VA_ARGS__)
#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)
#define STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#define ROUND_UP(value, unit) (((value) + (unit) - 1) & -(unit))
#define LINE 64
#define PAGE 4096L
#define CELL_BYTES (LINE - sizeof(uint64_t))
#define CELLS_AHEAD 4
#define MOST_PREFETCHED 256

struct mailbox {
    uint64_t writer_count;
    _Alignas(LINE) uint32_t writers[];
};

struct cell {
    uint64_t stamp;
    char frame[CELL_BYTES];
};

/* Processors fetch lines in pairs, so the words that different sides write lie two lines apart. */
struct ring {
    _Alignas(2 * LINE) uint64_t read_so_far;
    _Alignas(2 * LINE) uint64_t writer_waiting;
    _Alignas(2 * LINE) struct cell cells[];
};

/* One side's view of a ring, and how far that side has come. */
struct cursor {
    struct ring *ring;
    char *bulk;
    uint32_t cell_count;
    uint32_t bulk_bytes;
    uint32_t frames;
    uint32_t bulk_end;
};

/* The rings to and from one peer. */
struct channel {
    struct endpoint endpoint;
    struct cursor in;
    struct cursor out;
    struct doorbell doorbell;
    struct node *node;
    uint64_t known_read; /* The reader keeps writing that line, so we look only when the ring seems full. */
    uint32_t claimed_bytes;
    uint32_t claimed_end;
    bool refused;
};

/* A rank's side of all rings. */
struct node {
    struct transport transport;
    struct mailbox *mailbox;
    jint ranks;
    jint own_index;
    jint bulk_bytes;
    uint32_t writers_seen;
    struct channel *held; /* whose frame Java was shown last; it is given back at the next read */
    jint turn;
    jint connected_count;
    struct channel **connected;
    struct channel channels[];
};

static uint64_t pair(uint32_t frames, uint32_t bytes)
{
    return (uint64_t) frames << 32 | bytes;
}

static uint32_t cell_count(uint32_t bulk_bytes)
{
    return bulk_bytes / 512 < 512 ? bulk_bytes / 512 : 512;
}

static jlong bulk_offset(uint32_t bulk_bytes)
{
    return ROUND_UP(sizeof(struct ring) + cell_count(bulk_bytes) * sizeof(struct cell), PAGE);
}

static jlong ring_offset(jint ranks, uint32_t bulk_bytes, jint index)
{
    return ROUND_UP(sizeof(struct mailbox) + ranks * sizeof(uint32_t), PAGE) + index * (bulk_offset(bulk_bytes) + bulk_bytes);
}

static struct cursor cursor_at(struct mailbox *mailbox, jint ranks, uint32_t bulk_bytes, jint index)
{
    char *ring = (char *) mailbox + ring_offset(ranks, bulk_bytes, index);
    return (struct cursor) {(struct ring *) ring, ring + bulk_offset(bulk_bytes), cell_count(bulk_bytes), bulk_bytes, 0, 0};
}

static inline struct cell *next_cell(const struct cursor *side)
{
    return &side->ring->cells[side->frames & (side->cell_count - 1)];
}

/* Where the next frame lies, and where the bulk area's used part then ends. A frame never wraps around. */
static inline char *place(const struct cursor *side, uint32_t bytes, uint32_t *end)
{
    if (bytes <= CELL_BYTES) {
        *end = side->bulk_end;
        return next_cell(side)->frame;
    }
    uint32_t start = ROUND_UP(side->bulk_end, (uint32_t) LINE);
    uint32_t left = side->bulk_bytes - (start & (side->bulk_bytes - 1));
    start += bytes <= left ? 0 : left;
    *end = start + bytes;
    return side->bulk + (start & (side->bulk_bytes - 1));
}

static inline bool has_room(const struct channel *channel)
{
    return channel->out.frames - (uint32_t) (channel->known_read >> 32) < channel->out.cell_count
           && channel->claimed_end - (uint32_t) channel->known_read <= channel->out.bulk_bytes;
}

static inline char *claim(struct channel *channel, uint32_t bytes)
{
    char *frame = place(&channel->out, bytes, &channel->claimed_end);
    channel->claimed_bytes = bytes;
    if (!has_room(channel)) {
        channel->known_read = LOAD(channel->out.ring->read_so_far);
    }
    channel->refused = !has_room(channel);
    return channel->refused ? NULL : frame;
}

static inline void prefetch_for_writing(const char *line)
{
#ifdef __x86_64__
    __asm__("prefetchw %0" : : "m"(*line)); /* gcc's builtin emits it only for a chosen processor. */
#else
    __builtin_prefetch(line, 1);
#endif
}

/*
 * The fence that ends a native call waits for the lines that a frame was written to, which the reader's core still has from the last lap. So we
 * ask early for those of the frames to come, though not the very next, which the reader may be polling. For long frames
 * that costs more than it saves.
 */
static inline void prefetch_later_frames(const struct cursor *out, uint32_t bytes)
{
    prefetch_for_writing((char *) &out->ring->cells[(out->frames + CELLS_AHEAD) & (out->cell_count - 1)]);
    for (uint32_t at = 0; bytes > CELL_BYTES && bytes <= MOST_PREFETCHED && at < bytes; at += LINE) {
        prefetch_for_writing(out->bulk + ((out->bulk_end + 2 * MOST_PREFETCHED + at) & (out->bulk_bytes - 1)));
    }
}

static inline void publish(struct channel *channel)
{
    struct cursor *out = &channel->out;
    STORE(next_cell(out)->stamp, pair(out->frames + 1, channel->claimed_bytes));
    out->frames++;
    out->bulk_end = channel->claimed_end;
    ring_doorbell_unfenced(channel->doorbell);
    prefetch_later_frames(out, channel->claimed_bytes);
}

/* The length of the next frame, or -1 if none has been published. A corrupt one must not lead outside the ring. */
static inline jlong peek(const struct cursor *in)
{
    uint64_t stamp = LOAD(next_cell(in)->stamp);
    if ((uint32_t) (stamp >> 32) != in->frames + 1) {
        return -1;
    }
    return (uint32_t) stamp <= in->bulk_bytes / 4 ? (uint32_t) stamp : 0;
}

/* Gives the next frame's room back, and wakes a writer that sleeps for want of it, as ring_doorbell_unfenced does. */
static inline void consume(struct channel *channel)
{
    struct cursor *in = &channel->in;
    place(in, peek(in), &in->bulk_end);
    STORE(in->ring->read_so_far, pair(++in->frames, in->bulk_end));
    if (LOAD(in->ring->writer_waiting)) {
        STORE(in->ring->writer_waiting, 0);
        ring_doorbell(channel->doorbell);
    }
}

static inline void release_held(struct node *node)
{
    if (node->held != NULL) {
        consume(node->held);
        node->held = NULL;
    }
}

/* The index of a rank that has begun to write and that we have not connected to, or -1. */
static inline jint find_new_writer(struct node *node)
{
    for (uint32_t entry; (jint) node->writers_seen < node->ranks && (entry = LOAD(node->mailbox->writers[node->writers_seen]));
         node->writers_seen++) {
        if (node->channels[entry - 1].node == NULL) {
            return entry - 1;
        }
    }
    return -1;
}

static bool has_news(struct transport *transport, const struct endpoint *awaited)
{
    struct node *node = (struct node *) transport;
    release_held(node);
    for (jint i = 0; i < node->connected_count; i++) {
        if (&node->connected[i]->endpoint != awaited && peek(&node->connected[i]->in) >= 0) {
            return true;
        }
    }
    return find_new_writer(node) >= 0;
}

static enum sent send_frame(JNIEnv *env, struct endpoint *to, jlong head, jlong word, struct user_data from, jint bytes)
{
    struct channel *channel = (struct channel *) to;
    struct frame *frame = (struct frame *) claim(channel, sizeof *frame + bytes);
    if (frame == NULL) {
        return NOT_SENT;
    }
    fill_frame(env, frame, head, word, from, bytes);
    publish(channel);
    return SENT;
}

static const struct frame *peek_frame(struct endpoint *from, jlong *bytes)
{
    struct channel *channel = (struct channel *) from;
    release_held(channel->node);
    jlong length = peek(&channel->in);
    uint32_t end;
    *bytes = length < 0 ? 0 : length;
    return length < 0 ? NULL : (struct frame *) place(&channel->in, length, &end);
}

static void consume_frame(struct endpoint *from, UNUSED jlong bytes)
{
    consume((struct channel *) from);
}

RINGS(jlong, ringOffset, jint ranks, jint bulk_bytes, jint index)
{
    return ring_offset(ranks, bulk_bytes, index);
}

RINGS(jlong, open, jlong mailbox, jint ranks, jint own_index, jint bulk_bytes)
{
    struct node *node = calloc(1, sizeof *node + ranks * (sizeof(struct channel) + sizeof(struct channel *)));
    if (node != NULL) {
        *node = (struct node) {.mailbox = POINTER(mailbox), .ranks = ranks, .own_index = own_index, .bulk_bytes = bulk_bytes};
        node->transport.has_news = has_news;
        node->connected = (struct channel **) (node->channels + ranks);
    }
    return ADDRESS(node);
}

RINGS(void, close, jlong node)
{
    free(POINTER(node));
}

RINGS(jlong, connect, jlong handle, jint index, jlong peer_mailbox, jint peer_bulk_bytes, jlong asleep, jint pipe)
{
    struct node *node = POINTER(handle);
    struct mailbox *theirs = POINTER(peer_mailbox);
    struct channel *channel = node->connected[node->connected_count++] = &node->channels[index];
    *channel = (struct channel) {
        .endpoint = {send_frame, peek_frame, consume_frame},
        .in = cursor_at(node->mailbox, node->ranks, node->bulk_bytes, index),
        .out = cursor_at(theirs, node->ranks, peer_bulk_bytes, node->own_index),
        .doorbell = {POINTER(asleep), pipe},
        .node = node,
    };
    STORE(theirs->writers[__atomic_fetch_add(&theirs->writer_count, 1, __ATOMIC_RELAXED)], node->own_index + 1);
    /* The owner reads the list in order, and may have gone to sleep at this entry with a later writer's frame waiting. */
    ring_doorbell(channel->doorbell);
    return ADDRESS(channel);
}

RINGS(jlong, claim, jlong channel, jint bytes)
{
    return ADDRESS(claim(POINTER(channel), bytes));
}

RINGS(void, publish, jlong channel)
{
    publish(POINTER(channel));
}

RINGS(jboolean, send, jlong channel, jlong head, jlong word, jarray array, jlong offset, jint bytes)
{
    return send_frame(env, POINTER(channel), head, word, (struct user_data) {array, offset, ANY_ARRAY}, bytes) == SENT;
}

/* The rings take turns, so that one busy peer cannot shut out the others. */
RINGS(jlong, next, jlong handle)
{
    struct node *node = POINTER(handle);
    release_held(node);
    jint new_writer = find_new_writer(node);
    if (new_writer >= 0) {
        return -1 - new_writer;
    }
    for (jint looked = 0; looked < node->connected_count; looked++) {
        node->turn = node->turn + 1 < node->connected_count ? node->turn + 1 : 0;
        struct channel *channel = node->connected[node->turn];
        jlong bytes = peek(&channel->in);
        if (bytes >= 0) {
            uint32_t end;
            node->held = channel;
            return (place(&channel->in, bytes, &end) - (char *) node->mailbox) / 8 << 25 | bytes;
        }
    }
    return 0;
}

RINGS(jboolean, prepareToSleep, jlong handle)
{
    struct node *node = POINTER(handle);
    bool may_sleep = true;
    for (jint i = 0; i < node->connected_count; i++) {
        struct channel *channel = node->connected[i];
        if (channel->refused) {
            __atomic_store_n(&channel->out.ring->writer_waiting, 1, __ATOMIC_SEQ_CST);
            uint64_t read = __atomic_load_n(&channel->out.ring->read_so_far, __ATOMIC_SEQ_CST);
            may_sleep &= read == channel->known_read;
            channel->known_read = read;
        }
    }
    return may_sleep && !has_news(&node->transport, NULL);
}
