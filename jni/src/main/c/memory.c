/* The native half of io.rondo.memory.RawMemory: addresses, and the copies that java.nio cannot express. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "copy.h"

NATIVE(jlong, memory_RawMemory, allocate, jlong bytes, jint alignment)
{
    void *block;
    return posix_memalign(&block, alignment, bytes) == 0 ? ADDRESS(block) : 0;
}

NATIVE(void, memory_RawMemory, free, jlong address)
{
    free(POINTER(address));
}

NATIVE(jobject, memory_RawMemory, view, jlong address, jint bytes)
{
    return (*env)->NewDirectByteBuffer(env, POINTER(address), bytes);
}

NATIVE(jlong, memory_RawMemory, addressOf, jobject buffer)
{
    return ADDRESS((*env)->GetDirectBufferAddress(env, buffer));
}

/* These may lie at any offset. */
NATIVE(jint, memory_RawMemory, getInt, jlong address)
{
    jint value;
    memcpy(&value, POINTER(address), sizeof value);
    return value;
}

NATIVE(void, memory_RawMemory, putInt, jlong address, jint value)
{
    memcpy(POINTER(address), &value, sizeof value);
}

NATIVE(void, memory_RawMemory, getLongs, jlong address, jlongArray into, jint count)
{
    (*env)->SetLongArrayRegion(env, into, 0, count, POINTER(address));
}

NATIVE(void, memory_RawMemory, putLongs, jlong address, jlongArray from, jint count)
{
    (*env)->GetLongArrayRegion(env, from, 0, count, POINTER(address));
}

NATIVE(void, memory_RawMemory, getBytes, jlong address, jbyteArray into, jint count)
{
    (*env)->SetByteArrayRegion(env, into, 0, count, POINTER(address));
}

NATIVE(void, memory_RawMemory, putBytes, jlong address, jbyteArray from, jint count)
{
    (*env)->GetByteArrayRegion(env, from, 0, count, POINTER(address));
}

/*
 * The fences cost nothing on x86, which orders loads among themselves, and stores. On Arm they let a reader see from a word
 * whether what it has just read was overwritten meanwhile.
 */
NATIVE(jlong, memory_RawMemory, getLong, jlong address)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_load_n((jlong *) POINTER(address), __ATOMIC_ACQUIRE);
}

NATIVE(void, memory_RawMemory, putLong, jlong address, jlong value)
{
    __atomic_store_n((jlong *) POINTER(address), value, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

NATIVE(jboolean, memory_RawMemory, compareAndSetLong, jlong address, jlong expected, jlong value)
{
    return __sync_bool_compare_and_swap((jlong *) POINTER(address), expected, value);
}

NATIVE(jlong, memory_RawMemory, putLongIfBelow, jlong address, jlong bound, jlong value)
{
    jlong *word = POINTER(address);
    jlong seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    while (seen < bound) {
        if (__atomic_compare_exchange_n(word, &seen, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE)) {
            return value;
        }
    }
    return seen;
}

NATIVE(jlong, memory_RawMemory, getAndAddLong, jlong address, jlong delta)
{
    return __sync_fetch_and_add((jlong *) POINTER(address), delta);
}

NATIVE(void, memory_RawMemory, move, jarray from, jlong from_offset, jarray to, jlong to_offset, jlong bytes)
{
    char *source = hold(env, from);
    char *target = hold(env, to);
    move_bytes(at(target, to_offset), at(source, from_offset), bytes);
    release(env, to, target);
    release(env, from, source);
}

NATIVE(void, memory_RawMemory, stream, jarray from, jlong from_offset, jarray to, jlong to_offset, jint bytes)
{
    char *source = hold(env, from);
    char *target = hold(env, to);
    stream_bytes(at(target, to_offset), at(source, from_offset), bytes);
    release(env, to, target);
    release(env, from, source);
}

NATIVE(jint, memory_RawMemory, moveAcross, jint pid, jlong address, jarray array, jlong offset, jlong bytes,
       jboolean outward)
{
    char *held = hold(env, array);
    struct iovec local = {at(held, offset), bytes};
    struct iovec remote = {POINTER(address), bytes};
    ssize_t moved = (outward ? process_vm_writev : process_vm_readv)(pid, &local, 1, &remote, 1, 0);
    /* The kernel stops short only where memory is missing. */
    int result = moved < 0 ? -errno : moved < bytes ? -EFAULT : 0;
    release(env, array, held);
    return result;
}

/* One or two moves cover a few fields, for less than a call to memcpy costs. */
INLINE void move_block(char *to, const char *from, size_t bytes)
{
    if (bytes == 8) {
        memcpy(to, from, 8);
    } else if (bytes == 4) {
        memcpy(to, from, 4);
    } else if (bytes > 8 && bytes <= 16) {
        memcpy(to, from, 8);
        memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes > 16 && bytes <= 32) {
        memcpy(to, from, 16);
        memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes == 2) {
        memcpy(to, from, 2);
    } else if (bytes == 1) {
        *to = *from;
    } else {
        memcpy(to, from, bytes);
    }
}

INLINE void move_blocks(const char *from, jlong from_stride, char *to, jlong to_stride, size_t bytes, jlong blocks)
{
#pragma GCC unroll 4
    for (jlong i = 0; i < blocks; i++) {
        move_block(to + i * to_stride, from + i * from_stride, bytes);
    }
}

/*
 * The side without gaps is mostly a frame, whose lines lie in another core's cache. A loop of short moves would wait
 * for them a few at a time, so they are all asked for first.
 */
static void fetch_packed(const char *packed, jlong bytes, jboolean for_writing)
{
    const jlong most = 32 << 10;
    for (jlong done = 0; done < bytes && done < most; done += 64) {
        if (!for_writing) {
            __builtin_prefetch(packed + done);
        } else {
#ifdef __x86_64__
            __asm__("prefetchw %0" : : "m"(packed[done])); /* The builtin would fetch it only for reading. */
#else
            __builtin_prefetch(packed + done, 1);
#endif
        }
    }
}

NATIVE(void, memory_RawMemory, moveStrided, jarray from, jlong from_offset, jlong from_stride, jarray to,
       jlong to_offset, jlong to_stride, jlong bytes, jlong blocks)
{
    char *source = hold(env, from);
    char *target = hold(env, to);
    if (to_stride == bytes) {
        fetch_packed(at(target, to_offset), bytes * blocks, JNI_TRUE);
    } else if (from_stride == bytes) {
        fetch_packed(at(source, from_offset), bytes * blocks, JNI_FALSE);
    }
    /* With a constant size the choice of moves is made when compiling. */
#define MOVE(size) move_blocks(at(source, from_offset), from_stride, at(target, to_offset), to_stride, size, blocks)
    switch (bytes) {
    case 1: MOVE(1); break;
    case 2: MOVE(2); break;
    case 4: MOVE(4); break;
    case 8: MOVE(8); break;
    case 16: MOVE(16); break;
    default: MOVE(bytes);
    }
    release(env, to, target);
    release(env, from, source);
}

/* An entry of a BlockTable. */
typedef struct { jlong position, offset; } entry;

/* Positions count from the start of the current round through the table, and so does `packed`. */
INLINE void move_listed(char *spread, jlong stride, const entry *table, jint blocks, jint first, jlong position,
                        jlong end, char *packed, jboolean outward)
{
#define MOVE_PART(skip, bytes) (outward ? move_block(packed + position, spread + block->offset + (skip), bytes) \
                                        : move_block(spread + block->offset + (skip), packed + position, bytes))
    const entry *block = table + first;
    jlong skip = position - block->position;
    for (jlong next; (next = block[1].position) < end; skip = 0) {
        MOVE_PART(skip, next - position);
        position = next;
        if (++block == table + blocks) {
            block = table;
            spread += stride;
            packed += position;
            end -= position;
            position = 0;
        }
    }
    MOVE_PART(skip, end - position);
}

NATIVE(void, memory_RawMemory, moveListed, jarray spread, jlong origin, jlong stride, jlongArray entries, jint blocks,
       jint first, jlong position, jarray packed, jlong packed_offset, jlong bytes, jboolean outward)
{
    char *held_spread = hold(env, spread);
    char *held_packed = hold(env, packed);
    char *table = hold(env, entries);
    char *places = at(held_spread, origin);
    char *round = at(held_packed, packed_offset - position);
    if (outward) {
        move_listed(places, stride, (const entry *) table, blocks, first, position, position + bytes, round, JNI_TRUE);
    } else {
        move_listed(places, stride, (const entry *) table, blocks, first, position, position + bytes, round, JNI_FALSE);
    }
    release(env, entries, table);
    release(env, packed, held_packed);
    release(env, spread, held_spread);
}
