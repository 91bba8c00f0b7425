/* Copies between the program's buffers and frames, and the interface by which native code uses any transport. */
#ifndef RONDO_FRAME_H
#define RONDO_FRAME_H

#include <stdbool.h>

#include "copy.h"

struct frame {
    jlong head;
    jlong word;
    char data[];
};

/* The kinds of buffer, as io.rondo.protocol.ImmediatePath numbers them. */
enum kind { DIRECT, BYTES, INTS, LONGS, FLOATS, DOUBLES, SHORTS, ANY_ARRAY };

/* The fields of the word with which mpi.Buffers.plain describes a buffer. */
#define PLAIN_BYTES(plain) ((jint) (plain) & 0x7fffff)
#define PLAIN_KIND(plain) ((enum kind) ((plain) >> 24 & 7))
#define PLAIN_IN_NATIVE_ORDER(plain) ((plain) >> 27 & 1)
#define PLAIN_STAMP(plain) ((plain) >> 28 & 15)
#define PLAIN_FIRST_INDEX(plain) ((plain) >> 32)

/* An array and a byte offset into it, or NULL and an address. */
struct user_data {
    jarray array;
    jlong offset;
    enum kind kind;
};

static inline struct user_data resolve_plain(JNIEnv *env, jobject buffer, jlong plain)
{
    static const char element_bytes[] = {[BYTES] = 1, [INTS] = 4, [LONGS] = 8, [FLOATS] = 4, [DOUBLES] = 8, [SHORTS] = 2, [ANY_ARRAY] = 1};
    enum kind kind = PLAIN_KIND(plain);
    return kind == DIRECT ? (struct user_data) {NULL, ADDRESS((*env)->GetDirectBufferAddress(env, buffer)), kind}
                          : (struct user_data) {buffer, PLAIN_FIRST_INDEX(plain) * element_bytes[kind], kind};
}

/* Holding an array takes two calls into the JVM and copying a region one, though by a loop that is slower for long ones. */
#define MOST_REGION_BYTES 256
#define COPY_REGION(verb, user, memory, bytes)                                                           \
    if (bytes <= MOST_REGION_BYTES) {                                                                    \
        switch (user.kind) {                                                                             \
        case BYTES: REGION_OF(verb##ByteArrayRegion, 1, user, memory, bytes); break;                     \
        case INTS: REGION_OF(verb##IntArrayRegion, 4, user, memory, bytes); break;                       \
        case LONGS: REGION_OF(verb##LongArrayRegion, 8, user, memory, bytes); break;                     \
        case FLOATS: REGION_OF(verb##FloatArrayRegion, 4, user, memory, bytes); break;                   \
        case DOUBLES: REGION_OF(verb##DoubleArrayRegion, 8, user, memory, bytes); break;                 \
        default: break;                                                                                  \
        }                                                                                                \
    }
#define REGION_OF(function, size, user, memory, bytes)                                                   \
    if (bytes % size == 0) {                                                                             \
        (*env)->function(env, user.array, user.offset / size, bytes / size, memory);                     \
        return;                                                                                          \
    }

static inline void read_user(JNIEnv *env, struct user_data from, void *to, jint bytes)
{
    COPY_REGION(Get, from, to, bytes)
    char *held = hold(env, from.array);
    move_bytes(to, at(held, from.offset), bytes);
    release(env, from.array, held);
}

static inline void write_user(JNIEnv *env, struct user_data to, const void *from, jint bytes)
{
    COPY_REGION(Set, to, from, bytes)
    char *held = hold(env, to.array);
    move_bytes(at(held, to.offset), from, bytes);
    release(env, to.array, held);
}

/* The header comes last, since a reader may be polling its cache line and would take it away between two writes. */
static inline void fill_frame(JNIEnv *env, struct frame *frame, jlong head, jlong word, struct user_data from, jint bytes)
{
    read_user(env, from, frame->data, bytes);
    frame->head = head;
    frame->word = word;
}

enum sent { NOT_SENT, SENT, SENT_AND_NEEDS_POLL };

/* The first member of a transport's own struct for one peer. */
struct endpoint {
    enum sent (*send)(JNIEnv *env, struct endpoint *to, jlong head, jlong word, struct user_data from, jint bytes);
    /*
     * Shows the peer's next frame until it is consumed, and sets its length. Returns NULL if there is none, with a length of
     * 0 if that is because nothing has arrived, and of -1 if something has that only Java can handle.
     */
    const struct frame *(*peek)(struct endpoint *from, jlong *bytes);
    void (*consume)(struct endpoint *from, jlong bytes);
};

/* The first member of a transport's own struct for a rank. */
struct transport {
    /* Whether anything has arrived, other than from this peer. */
    bool (*has_news)(struct transport *transport, const struct endpoint *awaited);
};

#endif
