/* The native half of io.rondo.rma.DirectPath. */
#define _GNU_SOURCE
#include <stdlib.h>

#include "window_target.h"

#define DIRECT_PATH(result, name, ...) NATIVE(result, rma_DirectPath, name, ##__VA_ARGS__)

#define STACK_PIECE 4096
/* The largest element that can be compared and swapped. */
#define MOST_SWAPPED 16

/* One block of any length. Where the window is not mapped, only complete_accesses brings the result. */
INLINE void access_block(JNIEnv *env, struct target *target, int operator, int type, jlong address, jlong bytes,
                         struct user_data from, bool fetches, struct user_data to)
{
    if (target->pid != 0) {
        access_across(env, target, (struct record) {operator, type, fetches, 0, address}, bytes, from, to);
        return;
    }
    jint most = operator <= PUT ? COPIED_PIECE : fetches ? STACK_PIECE : LOCKED_PIECE;
    for (jlong done = 0; done < bytes; done += most) {
        jint piece = LESSER(most, bytes - done);
        char *window = POINTER(address + done);
        if (operator == PUT) {
            read_user(env, after(from, done), window, piece);
        } else if (operator == GET) {
            write_user(env, after(to, done), window, piece);
        } else if (!fetches) {
            char *held = hold(env, from.array);
            apply_atomically(target->lock, operator, type, window, at(held, from.offset + done), NULL, piece);
            release(env, from.array, held);
        } else {
            /* Through copies, since programs do pass one buffer for both. */
            char in[STACK_PIECE], out[STACK_PIECE];
            if (operator != NO_OP) {
                read_user(env, after(from, done), in, operand_bytes(operator, piece));
            }
            apply_atomically(target->lock, operator, type, window, in, out, piece);
            write_user(env, after(to, done), out, piece);
        }
    }
}

/* The immediate path. Each returns false if it has done nothing. */

static inline bool enter(JNIEnv *env, struct target *target)
{
    if (!immediate_enter(env, target->rank, MAY_SEND)) {
        return false;
    } else if (target->closed) {
        immediate_exit(target->rank);
        return false;
    }
    return true;
}

/* Since Java located the bytes, another thread may have detached them from this rank's own window. */
static inline bool enter_for(JNIEnv *env, struct target *target, jlong address, jint bytes)
{
    if (!enter(env, target)) {
        return false;
    } else if (target->regions != NULL && target->pid == 0 && target->rank->shared && !is_attached(target, address, bytes)) {
        immediate_exit(target->rank);
        return false;
    }
    return true;
}

static inline void flush_target(JNIEnv *env, struct target *target)
{
    complete_accesses(env, target);
    target->has_fetched = false;
    if (target->regions != NULL) {
        target->flushed_version = __atomic_load_n(&target->regions->version, __ATOMIC_ACQUIRE);
    }
}

DIRECT_PATH(jboolean, copyNow, jlong handle, jlong address, jobject buffer, jlong plain, jboolean outward,
            jboolean is_kept)
{
    struct target *target = POINTER(handle);
    if (!enter_for(env, target, address, PLAIN_BYTES(plain))) {
        return false;
    }
    struct user_data data = resolve_plain(env, buffer, plain);
    if (outward) {
        access_block(env, target, PUT, 0, address, PLAIN_BYTES(plain), data, false, data);
    } else {
        access_block(env, target, GET, 0, address, PLAIN_BYTES(plain), data, true, data);
        if (target->pending != NULL) {
            defer_or_complete(env, target, is_kept ? NULL : buffer);
        }
    }
    immediate_exit(target->rank);
    return true;
}

/* A buffer that the operator does not use is NULL. */
DIRECT_PATH(jboolean, accumulateNow, jlong handle, jlong address, jint operator, jint type, jobject from, jlong from_plain,
            jobject compare, jlong compare_plain, jobject to, jlong to_plain)
{
    struct target *target = POINTER(handle);
    jint bytes = PLAIN_BYTES(to != NULL ? to_plain : from_plain);
    if (!enter_for(env, target, address, bytes)) {
        return false;
    }
    struct user_data operand = from != NULL ? resolve_plain(env, from, from_plain) : (struct user_data) {0};
    struct user_data result = to != NULL ? resolve_plain(env, to, to_plain) : operand;
    char both[2 * MOST_SWAPPED];
    if (compare != NULL) {
        read_user(env, operand, both, bytes);
        read_user(env, resolve_plain(env, compare, compare_plain), both + bytes, bytes);
        operand = (struct user_data) {NULL, ADDRESS(both), DIRECT};
    }
    access_block(env, target, operator, type, address, bytes, operand, to != NULL, result);
    if (to != NULL) {
        complete_accesses(env, target);
    }
    immediate_exit(target->rank);
    return true;
}

/* It touches only the window and its lock, and so need not take the rank. The words are little-endian, like our processors. */
DIRECT_PATH(jlong, accumulateWord, jlong handle, jlong address, jint operator, jint type, jint bytes, jlong operand,
            jlong compare)
{
    struct target *target = POINTER(handle);
    jlong old = 0;
    if (bytes == sizeof(jint)) {
        jint both[] = {operand, compare};
        apply_atomically(target->lock, operator, type, POINTER(address), (char *) both, (char *) &old, sizeof(jint));
    } else {
        jlong both[] = {operand, compare};
        apply_atomically(target->lock, operator, type, POINTER(address), (char *) both, (char *) &old, sizeof(jlong));
    }
    return old;
}

/* After a failure it leaves the report to the general path. */
DIRECT_PATH(jboolean, flushNow, jlong handle)
{
    struct target *target = POINTER(handle);
    if (!enter(env, target)) {
        return false;
    }
    flush_target(env, target);
    bool well = target->error == 0;
    immediate_exit(target->rank);
    return well;
}

DIRECT_PATH(jboolean, awaitNow, jlong handle, jlong address, jlong count)
{
    struct immediate *rank = POINTER(handle);
    if (!immediate_enter(env, rank, MAY_WAIT)) {
        return false;
    }
    struct wait wait = {0};
    bool reached;
    do {
        reached = __atomic_load_n((jlong *) POINTER(address), __ATOMIC_ACQUIRE) >= count;
    } while (!reached && immediate_wait(rank, &wait, NULL));
    immediate_exit(rank);
    return reached;
}

/* What follows is for the holder of Java's lock. */

DIRECT_PATH(void, accessBlocks, jlong handle, jint operator, jint type, jlong address, jlong bytes, jlong stride,
            jlong blocks, jarray from, jlong from_offset, jboolean fetches, jlong result)
{
    for (jlong block = 0; block < blocks; block++) {
        struct user_data operand = {from, from_offset + block * bytes, ANY_ARRAY};
        struct user_data to = {NULL, result + block * bytes, DIRECT};
        access_block(env, POINTER(handle), operator, type, address + block * stride, bytes, operand, fetches, to);
    }
}

DIRECT_PATH(jint, flush, jlong handle)
{
    struct target *target = POINTER(handle);
    flush_target(env, target);
    jint error = target->error;
    target->error = 0;
    return error;
}

DIRECT_PATH(jint, stateBytes)
{
    return sizeof(struct target);
}

DIRECT_PATH(jlong, open, jobject state, jlong rank, jlong lock)
{
    struct target *target = (*env)->GetDirectBufferAddress(env, state);
    target->rank = POINTER(rank);
    target->lock = POINTER(lock);
    return ADDRESS(target);
}

DIRECT_PATH(void, reachAcross, jlong handle, jint pid, jlong lock_there, jlong assist, jlong asleep, jint pipe)
{
    struct target *target = POINTER(handle);
    target->pid = pid;
    target->lock_there = lock_there;
    target->assist = POINTER(assist);
    target->doorbell = (struct doorbell) {POINTER(asleep), pipe};
}

DIRECT_PATH(void, followRegions, jlong handle, jlong regions, jlong uses)
{
    struct target *target = POINTER(handle);
    target->regions = POINTER(regions);
    target->uses = POINTER(uses);
}

DIRECT_PATH(void, close, jlong handle)
{
    struct target *target = POINTER(handle);
    complete_accesses(env, target);
    free(target->pending);
    target->pending = NULL;
    target->closed = true;
}

DIRECT_PATH(void, assistInWaits, jlong handle, jlong assist)
{
    struct immediate *rank = POINTER(handle);
    rank->assist = POINTER(assist);
}

DIRECT_PATH(void, takeAllOffers, jlong assist)
{
    for (int slot = 0; slot < OFFER_SLOTS && assist_origins(POINTER(assist)); slot++) {
    }
}

DIRECT_PATH(jboolean, assist, jlong assist)
{
    return assist_origins(POINTER(assist));
}
