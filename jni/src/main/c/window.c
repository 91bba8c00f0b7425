/* The native half of io.rondo.rma.DirectPath. */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <time.h>

#include "immediate.h"
#include "reduce.h"
#include "window.h"

#define DIRECT_PATH(result, name, ...) NATIVE(result, rma_DirectPath, name, ##__VA_ARGS__)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

/* A longer put or get is worth a system call of its own. */
#define MOST_BATCHED_COPY (8 << 10)
/* From here on the target is offered half of a copy, and at most so much at a time. */
#define LEAST_SHARED_COPY (32 << 10)
#define MOST_SHARED_COPY (4 << 20)
/* How much of an accumulate is done at once: on the stack, in a batch, and under one hold of the lock. */
#define STACK_PIECE 4096
#define BATCH_PIECE (56 << 10)
#define LOCKED_PIECE (256 << 10)
#define MOST_FETCHES 256
#define MOST_VECTORS 256
/* An origin waits for the target about as long as the system call would take, and after a miss skips some offers. */
#define PATIENCE_NANOS 2500
#define MOST_SKIPPED_OFFERS 1024
#define SPINS_PER_CLOCK_READ 16
#define SPINS_BEFORE_YIELD 200
/* The largest element that can be compared and swapped. */
#define MOST_SWAPPED 16

/* Makes the accumulates to one window of one rank atomic. Its holder never waits, not even for the JVM. */
struct lock {
    int held;
    int has_starved;
};

/* Where a result is to go. */
struct fetch {
    struct user_data to;
    jint bytes;
    jobject kept; /* a global reference to the buffer, if the call has returned */
};

struct batch {
    jint used;
    jint result_bytes;
    jint fetch_count;
    struct fetch fetches[MOST_FETCHES];
    alignas(64) char records[BATCH_BYTES];
    char results[BATCH_BYTES];
    char scratch[BATCH_BYTES];
};

struct target {
    struct immediate *rank;
    struct lock *lock;
    bool closed;

    /* The rest is for a window that is not mapped here. */
    jint pid;
    jlong lock_there;
    struct assist *assist;
    struct doorbell doorbell;
    struct batch *batch;
    jint error; /* the first since Java last asked */
    jint offers_to_skip;
    jint misses;
    bool has_fetched; /* since the last flush */
};

static inline void pause_or_yield(unsigned spins)
{
    if (spins >= SPINS_BEFORE_YIELD) {
        sched_yield();
    }
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static inline void lock(struct lock *lock)
{
    for (unsigned spins = 0; __atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE);) {
        while (__atomic_load_n(&lock->held, __ATOMIC_RELAXED)) {
            if (spins >= SPINS_BEFORE_YIELD) {
                __atomic_store_n(&lock->has_starved, 1, __ATOMIC_RELAXED);
            }
            pause_or_yield(spins++);
        }
    }
}

/* A waiter may need this core, and must get it while the lock is free. */
static inline void unlock(struct lock *lock)
{
    __atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
    if (__atomic_load_n(&lock->has_starved, __ATOMIC_RELAXED)) {
        __atomic_store_n(&lock->has_starved, 0, __ATOMIC_RELAXED);
        sched_yield();
    }
}

static inline jint operand_bytes(int operator, jint bytes)
{
    return operator == GET || operator == NO_OP ? 0 : operator == COMPARE_AND_SWAP ? 2 * bytes : bytes;
}

static inline jint record_bytes(const struct record *record)
{
    jint operand = record->across ? (jint) sizeof(struct origin_buffer) : operand_bytes(record->operator, record->bytes);
    return sizeof *record + ((operand + 7) & -8);
}

#define FOR_EACH_RECORD(it, records, bytes)                                                         \
    for (const struct record *it = (const void *) (records); (const char *) it < (records) + (bytes); \
         it = (const void *) ((const char *) it + record_bytes(it)))

/* Stores the old value in `result` unless that is NULL, and returns whether there is a new one. */
static inline bool apply(int operator, int type, char *target, const char *operand, char *result, size_t bytes)
{
    if (result != NULL) {
        memcpy(result, target, bytes);
    }
    if (operator == GET || operator == NO_OP || (operator == COMPARE_AND_SWAP && memcmp(target, operand + bytes, bytes))) {
        return false;
    } else if (operator >= 0) {
        return combine(operator, type, target, operand, target, bytes);
    }
    move_bytes(target, operand, bytes);
    return true;
}

static inline void apply_atomically(struct lock *guard, int operator, int type, char *target, const char *operand,
                                    char *result, size_t bytes)
{
    lock(guard);
    apply(operator, type, target, operand, result, bytes);
    unlock(guard);
}

/* Returns 0 or -errno. */
static int move_vectors(jint pid, struct iovec *local, int locals, struct iovec *remote, int remotes, ssize_t bytes,
                        bool outward)
{
    ssize_t moved = (outward ? process_vm_writev : process_vm_readv)(pid, local, locals, remote, remotes, 0);
    return moved < 0 ? -errno : moved < bytes ? -EFAULT : 0;
}

static int move_across(jint pid, char *local, jlong address, jlong bytes, bool outward)
{
    return move_vectors(pid, &(struct iovec) {local, bytes}, 1, &(struct iovec) {POINTER(address), bytes}, 1, bytes, outward);
}

/* The target's side */

void take_offer(struct assist *assist, uint32_t ticket)
{
    assist->seen = ticket;
    if (!__sync_bool_compare_and_swap(&assist->claimed, ticket - 1, ticket)) {
        return;
    }
    char *result = assist->results;
    jint error = 0;
    FOR_EACH_RECORD(record, assist->records, assist->bytes) {
        char *target = POINTER(record->address);
        char *old = record->fetches ? result : NULL;
        if (record->across) {
            const struct origin_buffer *origin = (const void *) record->operand;
            error = move_across(origin->pid, target, origin->address, record->bytes, record->operator == GET);
        } else if (record->operator <= PUT) {
            apply(record->operator, 0, target, record->operand, old, record->bytes);
        } else {
            apply_atomically(POINTER(assist->lock), record->operator, record->type, target, record->operand, old, record->bytes);
        }
        result += record->fetches ? record->bytes : 0;
    }
    assist->error = error;
    __atomic_store_n(&assist->done, ticket, __ATOMIC_RELEASE);
}

/* Offers */

static jlong now_nanos(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* If this returns true, the caller must call await_target and then end_offer. */
static bool offer(struct target *target, const char *records, jint bytes)
{
    struct assist *assist = target->assist;
    if (target->offers_to_skip > 0) {
        target->offers_to_skip--;
        return false;
    } else if (target->rank->spin_micros == 0 || __atomic_exchange_n(&assist->taken, 1, __ATOMIC_ACQUIRE)) {
        return false;
    }
    uint32_t ticket = ++assist->tickets;
    /* The line that the target watches comes last. */
    jint head = LESSER(bytes, 48);
    memcpy(assist->records + head, records + head, bytes - head);
    memcpy(assist->records, records, head);
    assist->bytes = bytes;
    assist->lock = target->lock_there;
    __atomic_store_n(&assist->offered, ticket, __ATOMIC_RELEASE);
    ring_doorbell(target->doorbell);
    return true;
}

/* Returns whether the target has done what was offered. If it has not begun in time, it never will. */
static bool await_target(struct target *target, jlong patience)
{
    struct assist *assist = target->assist;
    uint32_t ticket = assist->tickets;
    jlong since = 0;
    bool begun = false;
    for (unsigned spins = 1; __atomic_load_n(&assist->done, __ATOMIC_ACQUIRE) != ticket; spins++) {
        if (assist_origins(target->rank->assist)) {
            since = 0; /* The target may well have been waiting for that. */
        } else if (!begun && (patience == 0 || spins % SPINS_PER_CLOCK_READ == 0)) {
            jlong now = now_nanos();
            since = since != 0 ? since : now;
            begun = now - since >= patience;
            if (begun && __sync_bool_compare_and_swap(&assist->claimed, ticket - 1, ticket)) {
                target->offers_to_skip = target->misses;
                target->misses = LESSER(2 * target->misses + 1, MOST_SKIPPED_OFFERS);
                return false;
            }
        }
        pause_or_yield(begun ? spins : 0);
    }
    target->misses = 0;
    return true;
}

static inline void end_offer(struct target *target)
{
    __atomic_store_n(&target->assist->taken, 0, __ATOMIC_RELEASE);
}

/* The origin's side */

static inline void note(struct target *target, int error)
{
    target->error = target->error != 0 ? target->error : error;
}

/* Puts or gets that go in one system call. */
struct vectors {
    struct iovec local[MOST_VECTORS];
    struct iovec remote[MOST_VECTORS];
    int locals;
    int remotes;
    jlong bytes;
    bool outward;
};

static void move_all(struct target *target, struct vectors *all)
{
    if (all->locals > 0) {
        note(target, move_vectors(target->pid, all->local, all->locals, all->remote, all->remotes, all->bytes, all->outward));
    }
    all->locals = all->remotes = all->bytes = 0;
}

/* The kernel pins the pages of each remote piece anew, so neighbours are joined. */
static void add_vector(struct target *target, struct vectors *all, const char *local, const struct record *record)
{
    if (all->locals == MOST_VECTORS || all->outward != (record->operator == PUT)) {
        move_all(target, all);
    }
    all->outward = record->operator == PUT;
    all->bytes += record->bytes;
    all->local[all->locals++] = (struct iovec) {(char *) local, record->bytes};
    struct iovec *last = all->remotes > 0 ? &all->remote[all->remotes - 1] : NULL;
    if (last != NULL && ADDRESS(last->iov_base) + (jlong) last->iov_len == record->address) {
        last->iov_len += record->bytes;
    } else {
        all->remote[all->remotes++] = (struct iovec) {POINTER(record->address), record->bytes};
    }
}

static void accumulate_across(struct target *target, const struct record *record, char *result)
{
    char *value = target->batch->scratch;
    bool reads = record->operator != REPLACE || record->fetches;
    lock(target->lock);
    int error = reads ? move_across(target->pid, value, record->address, record->bytes, false) : 0;
    if (error == 0 && apply(record->operator, record->type, value, record->operand, result, record->bytes)) {
        error = move_across(target->pid, value, record->address, record->bytes, true);
    }
    unlock(target->lock);
    note(target, error);
}

/* Carries the batch out through the kernel. */
static void run_across(struct target *target)
{
    struct batch *batch = target->batch;
    struct vectors all;
    all.locals = all.remotes = all.bytes = all.outward = 0;
    char *result = batch->results;
    FOR_EACH_RECORD(record, batch->records, batch->used) {
        if (record->operator <= PUT) {
            add_vector(target, &all, record->fetches ? result : record->operand, record);
        } else {
            move_all(target, &all);
            accumulate_across(target, record, record->fetches ? result : NULL);
        }
        result += record->fetches ? record->bytes : 0;
    }
    move_all(target, &all);
}

static void submit(JNIEnv *env, struct target *target)
{
    struct batch *batch = target->batch;
    if (batch == NULL || batch->used == 0) {
        return;
    }
    bool offered = offer(target, batch->records, batch->used);
    bool assisted = offered && await_target(target, PATIENCE_NANOS);
    const char *result = assisted ? target->assist->results : batch->results;
    if (!assisted) {
        run_across(target);
    }
    for (struct fetch *fetch = batch->fetches; fetch < batch->fetches + batch->fetch_count; result += fetch++->bytes) {
        write_user(env, fetch->to, result, fetch->bytes);
        if (fetch->kept != NULL) {
            (*env)->DeleteGlobalRef(env, fetch->kept);
        }
    }
    if (offered) {
        end_offer(target);
    }
    batch->used = batch->result_bytes = batch->fetch_count = 0;
}

/* Makes room for an access, and for its result if `to` is given. The caller fills the operand in. NULL without memory. */
static struct record *append(JNIEnv *env, struct target *target, int operator, int type, jlong address, jint bytes,
                             const struct user_data *to)
{
    if (target->batch == NULL) {
        if (posix_memalign((void **) &target->batch, 64, sizeof *target->batch) != 0) {
            note(target, -ENOMEM);
            return NULL;
        }
        target->batch->used = target->batch->result_bytes = target->batch->fetch_count = 0;
    }
    struct batch *batch = target->batch;
    struct record header = {operator, type, to != NULL, false, bytes, address};
    if (batch->used + record_bytes(&header) > BATCH_BYTES
        || (to != NULL && (batch->result_bytes + bytes > BATCH_BYTES || batch->fetch_count == MOST_FETCHES))) {
        submit(env, target);
    }
    if (to != NULL) {
        struct fetch *last = batch->fetch_count > 0 ? &batch->fetches[batch->fetch_count - 1] : NULL;
        if (last != NULL && last->kept == NULL && last->to.array == to->array && last->to.offset + last->bytes == to->offset) {
            last->bytes += bytes;
        } else {
            batch->fetches[batch->fetch_count++] = (struct fetch) {*to, bytes, NULL};
        }
        batch->result_bytes += bytes;
    }
    struct record *record = (void *) (batch->records + batch->used);
    *record = header;
    batch->used += record_bytes(&header);
    return record;
}

/* A target that is waiting anyway copies one half. An array cannot be left to it, since the collector may move that. */
static void copy_across(JNIEnv *env, struct target *target, jlong address, struct user_data buffer, jint bytes, bool outward)
{
    char *held = hold(env, buffer.array);
    char *local = at(held, buffer.offset);
    jint ours = bytes / 2 & -4096;
    struct {
        struct record record;
        struct origin_buffer origin;
    } half = {{outward ? PUT : GET, 0, false, true, bytes - ours, address + ours}, {target->rank->pid, ADDRESS(local + ours)}};
    bool shared = buffer.array == NULL && bytes >= LEAST_SHARED_COPY && offer(target, (char *) &half, sizeof half);
    note(target, move_across(target->pid, local, address, shared ? ours : bytes, outward));
    if (shared) {
        bool done = await_target(target, 0) && target->assist->error == 0;
        end_offer(target);
        note(target, done ? 0 : move_across(target->pid, local + ours, address + ours, bytes - ours, outward));
    }
    release(env, buffer.array, held);
}

static inline struct user_data after(struct user_data data, jlong bytes)
{
    data.offset += bytes;
    return data;
}

/* One block of any length. A result has arrived only after the next submit. */
INLINE void access_block(JNIEnv *env, struct target *target, int operator, int type, jlong address, jlong bytes,
                         struct user_data from, const struct user_data *to)
{
    bool copies = operator <= PUT;
    bool mapped = target->pid == 0;
    jint most = copies ? MOST_SHARED_COPY : !mapped ? BATCH_PIECE : to != NULL ? STACK_PIECE : LOCKED_PIECE;
    for (jlong done = 0; done < bytes; done += most) {
        jint piece = LESSER(most, bytes - done);
        jint operand = operand_bytes(operator, piece);
        char *window = POINTER(address + done);
        struct user_data source = after(from, done);
        struct user_data result = after(to != NULL ? *to : from, done);
        if (!mapped && copies && piece > MOST_BATCHED_COPY) {
            copy_across(env, target, address + done, result, piece, operator == PUT);
        } else if (!mapped) {
            struct record *record = append(env, target, operator, type, address + done, piece, to != NULL ? &result : NULL);
            if (record != NULL && operand > 0) {
                read_user(env, source, record->operand, operand);
            }
        } else if (operator == PUT) {
            read_user(env, source, window, piece);
        } else if (operator == GET) {
            write_user(env, result, window, piece);
        } else if (to == NULL) {
            char *held = hold(env, from.array);
            apply_atomically(target->lock, operator, type, window, at(held, source.offset), NULL, piece);
            release(env, from.array, held);
        } else {
            /* Through copies, since programs do pass one buffer for both. */
            char in[STACK_PIECE], out[STACK_PIECE];
            if (operand > 0) {
                read_user(env, source, in, operand);
            }
            apply_atomically(target->lock, operator, type, window, in, out, piece);
            write_user(env, result, out, piece);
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

/* Most gets come alone, and are done at once. Those that follow one wait for the flush, and so travel together. */
static inline void defer_or_submit(JNIEnv *env, struct target *target, jobject buffer)
{
    struct batch *batch = target->batch;
    struct fetch *last = batch != NULL && batch->fetch_count > 0 ? &batch->fetches[batch->fetch_count - 1] : NULL;
    if (last == NULL || last->kept != NULL) {
        return;
    } else if (target->has_fetched && (last->kept = (*env)->NewGlobalRef(env, buffer)) != NULL) {
        last->to.array = last->to.array != NULL ? last->kept : NULL;
    } else {
        target->has_fetched = true;
        submit(env, target);
    }
}

DIRECT_PATH(jboolean, copyNow, jlong handle, jlong address, jobject buffer, jlong plain, jboolean outward)
{
    struct target *target = POINTER(handle);
    if (!enter(env, target)) {
        return false;
    }
    struct user_data data = resolve_plain(env, buffer, plain);
    if (outward) {
        access_block(env, target, PUT, 0, address, PLAIN_BYTES(plain), data, NULL);
    } else {
        access_block(env, target, GET, 0, address, PLAIN_BYTES(plain), data, &data);
        defer_or_submit(env, target, buffer);
    }
    immediate_exit(target->rank);
    return true;
}

/* A buffer that the operator does not use is NULL. */
DIRECT_PATH(jboolean, accumulateNow, jlong handle, jlong address, jint operator, jint type, jobject from, jlong from_plain,
            jobject compare, jlong compare_plain, jobject to, jlong to_plain)
{
    struct target *target = POINTER(handle);
    if (!enter(env, target)) {
        return false;
    }
    jint bytes = PLAIN_BYTES(to != NULL ? to_plain : from_plain);
    struct user_data operand = from != NULL ? resolve_plain(env, from, from_plain) : (struct user_data) {0};
    struct user_data result = to != NULL ? resolve_plain(env, to, to_plain) : operand;
    char both[2 * MOST_SWAPPED];
    if (compare != NULL) {
        read_user(env, operand, both, bytes);
        read_user(env, resolve_plain(env, compare, compare_plain), both + bytes, bytes);
        operand = (struct user_data) {NULL, ADDRESS(both), DIRECT};
    }
    access_block(env, target, operator, type, address, bytes, operand, to != NULL ? &result : NULL);
    if (to != NULL) {
        submit(env, target);
    }
    immediate_exit(target->rank);
    return true;
}

/* After a failure it leaves the report to the general path. */
DIRECT_PATH(jboolean, flushNow, jlong handle)
{
    struct target *target = POINTER(handle);
    if (!enter(env, target)) {
        return false;
    }
    submit(env, target);
    target->has_fetched = false;
    bool well = target->error == 0;
    immediate_exit(target->rank);
    return well;
}

/* What follows is for the holder of Java's lock. */

DIRECT_PATH(void, accessBlocks, jlong handle, jint operator, jint type, jlong address, jlong bytes, jlong stride,
            jlong blocks, jarray from, jlong from_offset, jboolean fetches, jlong result)
{
    for (jlong block = 0; block < blocks; block++) {
        struct user_data operand = {from, from_offset + block * bytes, ANY_ARRAY};
        struct user_data to = {NULL, result + block * bytes, DIRECT};
        access_block(env, POINTER(handle), operator, type, address + block * stride, bytes, operand, fetches ? &to : NULL);
    }
}

DIRECT_PATH(jint, flush, jlong handle)
{
    struct target *target = POINTER(handle);
    submit(env, target);
    target->has_fetched = false;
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

DIRECT_PATH(void, close, jlong handle)
{
    struct target *target = POINTER(handle);
    submit(env, target);
    free(target->batch);
    target->batch = NULL;
    target->closed = true;
}

DIRECT_PATH(void, assistInWaits, jlong handle, jlong assist)
{
    struct immediate *rank = POINTER(handle);
    rank->assist = POINTER(assist);
    rank->pid = getpid();
}

DIRECT_PATH(jboolean, assist, jlong assist)
{
    return assist_origins(POINTER(assist));
}
