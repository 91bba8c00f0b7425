/* What the transports share for Endpoint.send and Endpoint.receive, which move a whole frame in one native call. */
#ifndef RONDO_FRAME_H
#define RONDO_FRAME_H

#include <stdbool.h>

#include "copy.h"

/* The constants of io.rondo.transport.Endpoint. */
#define WHOLE_BUFFER (-1)
#define NO_MATCH (-1)
#define TIMED_OUT (-2)

struct frame {
    jlong head;
    jlong word;
    char data[];
};

/* The user's side of a copy: an array and an offset into it, or NULL and an address. */
struct user_data {
    jarray array;
    jlong offset;
};

static inline struct user_data resolve(JNIEnv *env, jobject base, jlong offset)
{
    if (offset == WHOLE_BUFFER) {
        return (struct user_data) {NULL, ADDRESS((*env)->GetDirectBufferAddress(env, base))};
    }
    return (struct user_data) {base, offset};
}

/* The header comes last, since a reader may be polling its cache line and would take it away between two writes. */
static inline void fill_frame(JNIEnv *env, struct frame *frame, jlong head, jlong word, struct user_data from,
                              jint bytes, bool past_cache)
{
    char *held = hold(env, from.array);
    (past_cache ? stream_bytes : move_bytes)(frame->data, at(held, from.offset), bytes);
    frame->head = head;
    frame->word = word;
    release(env, from.array, held);
}

/* Copies a frame's data out if it has the wanted header and fits. Answers as Endpoint.receive does. */
static inline jlong take_frame(JNIEnv *env, const struct frame *frame, jlong frame_bytes, jlong head, jlong word,
                               jlong word_mask, struct user_data into, jint room)
{
    jlong bytes = frame_bytes - sizeof *frame;
    if (bytes < 0 || bytes > room || (frame->head | 1) != (head | 1) || ((frame->word ^ word) & word_mask) != 0
        || frame->word < 0) {
        return NO_MATCH;
    }
    char *held = hold(env, into.array);
    move_bytes(at(held, into.offset), frame->data, bytes);
    release(env, into.array, held);
    return (frame->word & ~(jlong) UINT32_MAX) | bytes;
}

#endif
