/*
 * The native halves of io.rondo.collective.ImmediateCollective, which runs a collective of one phase in one call, and of
 * io.rondo.collective.schedule.CallLog, in which such calls are entered like all others.
 */
#include "immediate.h"
#include "reduce.h"
#include "sequence_flags.h"

/* As in CallLog.java. */
#define LOG_LENGTH 12
#define FRESH_DIGEST (1UL << 40)

struct call_log {
    uint64_t last;
    struct {
        uint64_t signature;
        uint64_t size;
    } entries[LOG_LENGTH];
    uint64_t digest;
    uint64_t unfinished; /* an immediate call that has begun and not ended, or 0 */
    uint64_t unfinished_signature;
    uint64_t needs_java; /* before the next call begins */
};

/* As in ImmediateCollective.java, beside ARRIVED and WAITING. */
#define DECLINED (-3)
#define DISAGREED (-4)

/* The ordinals of io.rondo.collective.schedule.CollectiveKind. */
enum { BARRIER = 0, BCAST = 1, ALLGATHER = 6, ALLTOALL = 8, REDUCE = 10, ALLREDUCE = 11 };

/* A signature holds each value plus one, so -1 means that there is none. */
#define FIELD(signature, bits) ((jint) (((signature) & (bits)) >> __builtin_ctzl(bits)) - 1)

INLINE uint64_t mix(uint64_t hash, uint64_t value)
{
    uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15 + 1;
    return product ^ product >> 32;
}

/* The digest covers what must be equal on all ranks, and is never 0 or fresh. */
INLINE uint64_t add(struct call_log *log, uint64_t signature, uint64_t size, bool one_group, bool synchronizes)
{
    uint64_t digest = log->digest;
    unsigned index = ++log->last % LOG_LENGTH;
    log->entries[index].signature = signature | digest;
    log->entries[index].size = size;
    if (synchronizes) {
        log->digest = FRESH_DIGEST;
    } else if (digest != 0) {
        uint64_t common = signature & (one_group ? KIND_BITS | OPERATOR_BITS | ROOT_BITS : KIND_BITS);
        log->digest = (mix(mix(digest / FRESH_DIGEST, one_group ? size : 0), common) & DIGEST_BITS) | 2 * FRESH_DIGEST;
    }
    return signature | digest;
}

NATIVE(jlong, collective_schedule_CallLog, add, jlong log, jlong signature, jlong size, jboolean one_group, jboolean synchronizes)
{
    return add(POINTER(log), signature, size, one_group, synchronizes);
}

/* Puts the result together from all ranks' data. Reductions go in rank order, as in SharedFlatReduction. */
INLINE void assemble(const struct view *view, uint64_t signature, jint bytes, char *result)
{
    jint kind = FIELD(signature, KIND_BITS);
    if (kind == REDUCE || kind == ALLREDUCE) {
        const char *sum = data_of(view, 0, view->next, bytes);
        for (jint peer = 1; peer < view->ranks; peer++, sum = result) {
            combine(FIELD(signature, OPERATOR_BITS), FIELD(signature, TYPE_BITS), sum, data_of(view, peer, view->next, bytes), result, bytes);
        }
        return;
    }
    jint written = kind == ALLTOALL ? view->ranks * bytes : bytes;
    jint ours = kind == ALLTOALL ? view->rank * bytes : 0;
    for (jint peer = 0; peer < view->ranks; peer++) {
        move_bytes(result + peer * bytes, data_of(view, peer, view->next, written) + ours, bytes);
    }
}

INLINE void deliver(JNIEnv *env, const struct view *view, uint64_t signature, jint bytes, struct user_data to, jint result_bytes)
{
    if (FIELD(signature, KIND_BITS) == BCAST) {
        write_user(env, to, data_of(view, FIELD(signature, ROOT_BITS), view->next, bytes), bytes);
    } else if (to.array != NULL && result_bytes <= MOST_REGION_BYTES) {
        _Alignas(16) char result[MOST_REGION_BYTES];
        assemble(view, signature, bytes, result);
        write_user(env, to, result, result_bytes);
    } else {
        char *held = hold(env, to.array);
        assemble(view, signature, bytes, at(held, to.offset));
        release(env, to.array, held);
    }
}

/* Does what can be done of the unfinished call, and waits only if it is given the rank. Returns as `attempt` does. */
INLINE jint proceed(JNIEnv *env, struct immediate *rank, struct call_log *log, struct view *view, jint bytes, jobject input,
                    jlong input_plain, jobject output, jlong output_plain)
{
    uint64_t signature = log->unfinished_signature;
    struct wait wait = {0};
    char *data;
    while ((data = reserve(view, log->unfinished, input == NULL ? 0 : PLAIN_BYTES(input_plain))) == NULL) {
        if (rank == NULL || !immediate_wait(rank, &wait, NULL)) {
            return WAITING;
        }
    }
    if (line_of(view, view->rank, view->next)->sequence != view->next) {
        if (input != NULL) {
            read_user(env, resolve_plain(env, input, input_plain), data, PLAIN_BYTES(input_plain));
        }
        publish(view, signature, bytes);
    }
    jint kind = FIELD(signature, KIND_BITS);
    if (output != NULL || kind == BARRIER) {
        struct user_data to = output == NULL ? (struct user_data) {NULL, 0, DIRECT} : resolve_plain(env, output, output_plain);
        jint found;
        while ((found = look(view, view->next, kind == BCAST ? FIELD(signature, ROOT_BITS) : EVERYONE, signature, bytes)) != ARRIVED) {
            if (found != WAITING || rank == NULL || !immediate_wait(rank, &wait, NULL)) {
                return found == WAITING ? WAITING : DISAGREED;
            }
        }
        if (output != NULL) {
            deliver(env, view, signature, bytes, to, PLAIN_BYTES(output_plain));
        }
    }
    view->next += PHASE;
    finish(view);
    log->unfinished = 0;
    return ARRIVED;
}

JNIEXPORT jint JNICALL Java_io_rondo_collective_ImmediateCollective_attempt(JNIEnv *env, UNUSED jobject self, jlong rank_handle,
    jlong log_address, jlong view, jlong signature, jobject input, jlong input_plain, jobject output, jlong output_plain)
{
    struct immediate *rank = POINTER(rank_handle);
    struct call_log *log = POINTER(log_address);
    if (rank != NULL && !immediate_enter(env, rank, MAY_WAIT)) {
        return DECLINED;
    }
    jint result = DECLINED;
    if (rank == NULL || (log->unfinished | log->needs_java) == 0) {
        jint bytes = PLAIN_BYTES(input_plain) / (FIELD(signature, KIND_BITS) == ALLTOALL ? ((struct view *) POINTER(view))->ranks : 1);
        if (log->unfinished == 0) {
            log->unfinished_signature = add(log, signature, bytes, true, (signature & ROOT_BITS) == 0);
            log->unfinished = log->last;
        }
        result = proceed(env, rank, log, POINTER(view), bytes, input, input_plain, output, output_plain);
    }
    if (rank != NULL) {
        immediate_exit(rank);
    }
    return result;
}
