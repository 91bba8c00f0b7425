/* Accesses to a window in another process's memory: by that process if it is waiting anyway, and else by the kernel. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <time.h>

#include "window_target.h"

/* A longer access goes straight into the target's slots, in pieces that both sides can work on at once. */
#define MOST_COLLECTED 2048
#define LEAST_PIECE 4096
/* Without the target, a longer one is worth system calls of its own. */
#define MOST_VECTOR_BYTES (8 << 10)
#define MOST_FETCHES 512
#define MOST_VECTORS 256
/* In place of -errno, as in DirectPath.java. */
#define DETACHED 1
/*
 * An origin waits for the target about as long as the system call would take, and after a miss skips some offers: so few
 * that a target which the last one has woken still spins when the next comes.
 */
#define PATIENCE_NANOS 2500
#define MOST_SKIPPED_OFFERS 31
#define SPINS_PER_CLOCK_READ 16
#define SPINS_FOR_SLOTS 40

/* Where a result is to go. */
struct fetch {
    struct user_data to;
    jint bytes;
    jobject kept; /* a global reference to the buffer, if the call has returned and Java holds none */
};

/* The accesses to one target that have not been completed. */
struct pending {
    struct batch collected; /* not yet offered */
    jint result_bytes; /* of that */

    /* These count on. The fetches from `first_collected` on belong to the collected batch. */
    uint32_t first_fetch;
    uint32_t first_collected;
    uint32_t next_fetch;
    struct fetch fetches[MOST_FETCHES];

    bool holds_slots;
    uint32_t retired; /* the last ticket whose slot is free again */
    uint32_t fetches_end[OFFER_SLOTS];

    char scratch[LOCKED_PIECE];
};

static inline char *operand_of(const struct record *record)
{
    return (char *) (record + 1);
}

static inline jint record_bytes(const struct record *record)
{
    return sizeof *record + ((operand_bytes(record->operator, record->bytes) + 7) & -8);
}

#define FOR_EACH_RECORD(it, batch)                                                                                 \
    for (struct record *it = (void *) (batch)->records; (char *) it < (batch)->records + (batch)->bytes;           \
         it = (void *) ((char *) it + record_bytes(it)))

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
    if (!__sync_bool_compare_and_swap(&assist->claimed, ticket - 1, ticket)) {
        return;
    }
    struct batch *batch = &assist->slots[ticket % OFFER_SLOTS];
    char *result = batch->results;
    FOR_EACH_RECORD(record, batch) {
        char *target = POINTER(record->address);
        char *old = record->fetches ? result : NULL;
        if (target == NULL) {
            /* Refused. */
        } else if (record->operator <= PUT) {
            apply(record->operator, 0, target, operand_of(record), old, record->bytes);
        } else {
            apply_atomically(POINTER(batch->lock), record->operator, record->type, target, operand_of(record), old, record->bytes);
        }
        result += record->fetches ? record->bytes : 0;
    }
    __atomic_store_n(&batch->done, ticket, __ATOMIC_RELEASE);
}

/* The origin's side */

static inline void note(struct target *target, int error)
{
    target->error = target->error != 0 ? target->error : error;
}

/* Until end_use, a buffer that is found attached stays so. Nothing in between may wait for the target's program. */
static inline void begin_use(struct target *target)
{
    if (target->uses != NULL) {
        __atomic_add_fetch(target->uses, 1, __ATOMIC_SEQ_CST);
    }
}

static inline void end_use(struct target *target)
{
    if (target->uses != NULL) {
        __atomic_store_n(target->uses, *target->uses + 1, __ATOMIC_RELEASE);
    }
}

static void refuse_if_detached(struct target *target, struct record *record)
{
    if (may_be_detached(target) && !is_attached(target, record->address, record->bytes)) {
        record->address = 0;
        note(target, DETACHED);
    }
}

static inline void refuse_detached(struct target *target, struct batch *batch)
{
    if (may_be_detached(target)) {
        FOR_EACH_RECORD(record, batch) {
            refuse_if_detached(target, record);
        }
    }
}

/* Through the kernel */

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

static void accumulate_across(struct target *target, int operator, int type, jlong address, const char *operand,
                              char *result, jint bytes)
{
    char *value = target->pending->scratch;
    lock(target->lock);
    int error = operator != REPLACE || result != NULL ? move_across(target->pid, value, address, bytes, false) : 0;
    if (error == 0 && apply(operator, type, value, operand, result, bytes)) {
        error = move_across(target->pid, value, address, bytes, true);
    }
    unlock(target->lock);
    note(target, error);
}

static void run_across(struct target *target, struct batch *batch)
{
    struct vectors all;
    all.locals = all.remotes = all.bytes = all.outward = 0;
    char *result = batch->results;
    begin_use(target);
    refuse_detached(target, batch);
    FOR_EACH_RECORD(record, batch) {
        char *old = record->fetches ? result : NULL;
        if (record->address == 0) {
            /* Refused. */
        } else if (record->operator <= PUT) {
            add_vector(target, &all, old != NULL ? old : operand_of(record), record);
        } else {
            move_all(target, &all);
            accumulate_across(target, record->operator, record->type, record->address, operand_of(record), old, record->bytes);
        }
        result += record->fetches ? record->bytes : 0;
    }
    move_all(target, &all);
    end_use(target);
}

/* One long put, get or accumulate, straight from or into the origin's buffer. */
static void run_long_across(JNIEnv *env, struct target *target, struct record header, struct user_data local)
{
    char *held = hold(env, local.array);
    begin_use(target);
    refuse_if_detached(target, &header);
    if (header.address != 0 && header.operator <= PUT) {
        note(target, move_across(target->pid, at(held, local.offset), header.address, header.bytes, !header.fetches));
    } else if (header.address != 0) {
        accumulate_across(target, header.operator, header.type, header.address, at(held, local.offset), NULL, header.bytes);
    }
    end_use(target);
    release(env, local.array, held);
}

/* Through the target's slots */

static jlong now_nanos(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Hands a batch's results to the fetches up to `end`. */
static void deliver(JNIEnv *env, struct pending *pending, const struct batch *batch, uint32_t end)
{
    for (const char *result = batch->results; pending->first_fetch != end; pending->first_fetch++) {
        struct fetch *fetch = &pending->fetches[pending->first_fetch % MOST_FETCHES];
        write_user(env, fetch->to, result, fetch->bytes);
        result += fetch->bytes;
        if (fetch->kept != NULL) {
            (*env)->DeleteGlobalRef(env, fetch->kept);
        }
    }
}

/* Returns true once the target has done the oldest batch on offer, or false with all of them taken back. */
static bool await_target(struct target *target)
{
    struct assist *assist = target->assist;
    uint32_t ticket = target->pending->retired + 1;
    jlong since = 0;
    bool begun = false;
    for (unsigned spins = 1; __atomic_load_n(&assist->slots[ticket % OFFER_SLOTS].done, __ATOMIC_ACQUIRE) != ticket; spins++) {
        if (assist_origins(target->rank->assist)) {
            since = 0; /* The target may well have been waiting for that. */
        } else if (!begun && spins % SPINS_PER_CLOCK_READ == 0) {
            jlong now = now_nanos();
            since = since != 0 ? since : now;
            begun = now - since >= PATIENCE_NANOS;
            if (begun && __sync_bool_compare_and_swap(&assist->claimed, ticket - 1, assist->tickets)) {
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

/* Completes offers until at most so many are left. With none left, other origins may have the slots. */
static void retire(JNIEnv *env, struct target *target, uint32_t most)
{
    struct pending *pending = target->pending;
    struct assist *assist = target->assist;
    for (bool assisted = true; pending->holds_slots && assist->tickets - pending->retired > (assisted ? most : 0);) {
        assisted = assisted && await_target(target);
        uint32_t slot = ++pending->retired % OFFER_SLOTS;
        if (!assisted) {
            run_across(target, &assist->slots[slot]);
            assist->slots[slot].done = pending->retired; /* An old ticket left there could come round again. */
        }
        deliver(env, pending, &assist->slots[slot], pending->fetches_end[slot]);
        if (pending->retired == assist->tickets) {
            pending->holds_slots = false;
            __atomic_store_n(&assist->taken, 0, __ATOMIC_RELEASE);
        }
    }
}

/* The slot that the caller must fill and offer next. NULL if the target is not worth asking; nothing is on offer then. */
static struct batch *next_slot(JNIEnv *env, struct target *target)
{
    struct pending *pending = target->pending;
    struct assist *assist = target->assist;
    /* A target that was away last time gets one batch to show that it is back. */
    retire(env, target, target->misses > 0 ? 0 : OFFER_SLOTS - 1);
    if (!pending->holds_slots) {
        if (target->offers_to_skip > 0 || target->rank->spin_micros == 0) {
            target->offers_to_skip -= target->offers_to_skip > 0;
            return NULL;
        }
        for (int spins = 0; __atomic_exchange_n(&assist->taken, 1, __ATOMIC_ACQUIRE); spins++) {
            if (spins == SPINS_FOR_SLOTS) {
                return NULL;
            }
            pause_or_yield(0);
        }
        pending->holds_slots = true;
        pending->retired = assist->tickets;
    }
    return &assist->slots[(assist->tickets + 1) % OFFER_SLOTS];
}

/* Ends a use, which must begin before the slot is filled: a fence in between would hand the target its cache line twice. */
static void offer(struct target *target, struct batch *slot, jint bytes)
{
    struct pending *pending = target->pending;
    uint32_t ticket = ++target->assist->tickets;
    pending->fetches_end[ticket % OFFER_SLOTS] = pending->first_collected = pending->next_fetch;
    slot->bytes = bytes;
    slot->lock = target->lock_there;
    __atomic_store_n(&slot->offered, ticket, __ATOMIC_RELEASE);
    end_use(target);
    ring_doorbell(target->doorbell);
}

/* Either way */

/* Offers the collected batch, or else carries it out. */
static void submit(JNIEnv *env, struct target *target)
{
    struct pending *pending = target->pending;
    struct batch *collected = &pending->collected;
    if (collected->bytes == 0) {
        return;
    }
    struct batch *slot = next_slot(env, target);
    if (slot != NULL) {
        begin_use(target);
        refuse_detached(target, collected);
        /* The line that the target watches comes last. */
        jint head = LESSER(collected->bytes, 48);
        memcpy(slot->records + head, collected->records + head, collected->bytes - head);
        memcpy(slot->records, collected->records, head);
        offer(target, slot, collected->bytes);
    } else {
        run_across(target, collected);
        deliver(env, pending, collected, pending->first_collected = pending->next_fetch);
    }
    collected->bytes = pending->result_bytes = 0;
}

void complete_accesses(JNIEnv *env, struct target *target)
{
    if (target->pending != NULL) {
        submit(env, target);
        retire(env, target, 0);
    }
}

/* Writes a record, and notes where its result is to go. */
static void write_record(JNIEnv *env, struct pending *pending, struct record *record, struct record header,
                         struct user_data from, struct user_data to)
{
    jint operand = operand_bytes(header.operator, header.bytes);
    if (operand > 0) {
        read_user(env, from, operand_of(record), operand);
    }
    *record = header;
    struct fetch *last = &pending->fetches[(pending->next_fetch - 1) % MOST_FETCHES];
    if (header.fetches && pending->next_fetch != pending->first_collected && last->kept == NULL
        && last->to.array == to.array && last->to.offset + last->bytes == to.offset) {
        last->bytes += header.bytes;
    } else if (header.fetches) {
        pending->fetches[pending->next_fetch++ % MOST_FETCHES] = (struct fetch) {to, header.bytes, NULL};
    }
}

/* Takes on the first bytes of an access to memory that is not mapped here, and returns how many. */
static jint begin_across(JNIEnv *env, struct target *target, struct record header, jlong bytes, jint piece,
                         struct user_data from, struct user_data to)
{
    struct pending *pending = target->pending;
    if (header.fetches && pending->next_fetch - pending->first_fetch == MOST_FETCHES) {
        complete_accesses(env, target);
    }
    if (bytes > MOST_COLLECTED) {
        submit(env, target);
        assist_origins(target->rank->assist);
        struct batch *slot = next_slot(env, target);
        if (slot != NULL) {
            header.bytes = LESSER(bytes, piece);
            begin_use(target);
            refuse_if_detached(target, &header);
            write_record(env, pending, (void *) slot->records, header, from, to);
            offer(target, slot, record_bytes(&header));
            return header.bytes;
        }
    }
    bool copies = header.operator <= PUT;
    if (bytes > MOST_VECTOR_BYTES && (copies || !header.fetches)) {
        header.bytes = LESSER(bytes, copies ? COPIED_PIECE : LOCKED_PIECE);
        run_long_across(env, target, header, header.fetches ? to : from);
        return header.bytes;
    }
    struct batch *collected = &pending->collected;
    header.bytes = LESSER(bytes, MOST_IN_RECORD);
    jint results = header.fetches ? header.bytes : 0;
    if (collected->bytes + record_bytes(&header) > BATCH_BYTES || pending->result_bytes + results > BATCH_BYTES) {
        submit(env, target);
    }
    write_record(env, pending, (void *) (collected->records + collected->bytes), header, from, to);
    collected->bytes += record_bytes(&header);
    pending->result_bytes += results;
    return header.bytes;
}

void access_across(JNIEnv *env, struct target *target, struct record header, jlong bytes, struct user_data from,
                   struct user_data to)
{
    if (target->pending == NULL) {
        if (posix_memalign((void **) &target->pending, alignof(struct pending), sizeof *target->pending) != 0) {
            note(target, -ENOMEM);
            return;
        }
        struct pending *pending = target->pending;
        pending->collected.bytes = pending->result_bytes = 0;
        pending->first_fetch = pending->first_collected = pending->next_fetch = 0;
        pending->holds_slots = false;
    }
    jint piece = bytes < 4 * LEAST_PIECE ? LEAST_PIECE : LESSER(bytes / 2 & -LEAST_PIECE, MOST_IN_RECORD);
    for (jlong done = 0, begun; done < bytes; done += begun, header.address += begun) {
        begun = begin_across(env, target, header, bytes - done, piece, after(from, done), after(to, done));
    }
}

/* Most gets come alone, and are done at once. Those that follow one wait for the flush, and so travel together. */
void defer_or_complete(JNIEnv *env, struct target *target, jobject buffer)
{
    struct pending *pending = target->pending;
    bool defers = target->has_fetched;
    for (uint32_t next = pending->next_fetch; defers && buffer != NULL && next != pending->first_fetch; next--) {
        struct fetch *fetch = &pending->fetches[(next - 1) % MOST_FETCHES];
        if (fetch->kept != NULL) {
            break;
        }
        defers = (fetch->kept = (*env)->NewGlobalRef(env, buffer)) != NULL;
        fetch->to.array = defers && fetch->to.array != NULL ? fetch->kept : fetch->to.array;
    }
    if (!defers) {
        target->has_fetched = true;
        complete_accesses(env, target);
    }
}
