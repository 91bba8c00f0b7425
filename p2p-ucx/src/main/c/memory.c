/* The native half of io.rondo.memory.RawMemory: addresses, and the copies that java.nio cannot express. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "jni_support.h"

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

NATIVE(void, memory_RawMemory, move, jarray from, jlong from_offset, jarray to, jlong to_offset, jlong bytes)
{
    char *source = hold(env, from);
    char *target = hold(env, to);
    memmove(at(target, to_offset), at(source, from_offset), bytes);
    release(env, to, target);
    release(env, from, source);
}

static inline __attribute__((always_inline)) void move_blocks(const char *from, jlong from_stride, char *to,
                                                              jlong to_stride, size_t bytes, jlong blocks)
{
    for (jlong i = 0; i < blocks; i++) {
        memcpy(to + i * to_stride, from + i * from_stride, bytes);
    }
}

NATIVE(void, memory_RawMemory, moveStrided, jarray from, jlong from_offset, jlong from_stride, jarray to,
       jlong to_offset, jlong to_stride, jlong bytes, jlong blocks)
{
    char *source = hold(env, from);
    char *target = hold(env, to);
    /* With a constant size the compiler replaces the call to memcpy by one load and one store. */
#define MOVE(size) move_blocks(at(source, from_offset), from_stride, at(target, to_offset), to_stride, size, blocks)
    switch (bytes) {
    case 1: MOVE(1); break;
    case 2: MOVE(2); break;
    case 4: MOVE(4); break;
    case 8: MOVE(8); break;
    case 16: MOVE(16); break;
    case 32: MOVE(32); break;
    default: MOVE(bytes);
    }
    release(env, to, target);
    release(env, from, source);
}

/* Two moves that may overlap cover a field or two, for less than a call to memcpy costs. */
static inline void move_block(char *to, const char *from, size_t bytes)
{
    if (bytes >= 8 && bytes <= 16) {
        memcpy(to, from, 8);
        memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes >= 4 && bytes < 8) {
        memcpy(to, from, 4);
        memcpy(to + bytes - 4, from + bytes - 4, 4);
    } else {
        memcpy(to, from, bytes);
    }
}

NATIVE(void, memory_RawMemory, moveListed, jarray spread, jlong origin, jlong stride, jlongArray entries, jint blocks,
       jint block, jlong position, jarray packed, jlong packed_offset, jlong bytes, jboolean outward)
{
    char *held_spread = hold(env, spread);
    char *held_packed = hold(env, packed);
    const struct { jlong position, offset; } *table = (void *) hold(env, entries);
    char *next = at(held_packed, packed_offset);
    for (jlong skip = position - table[block].position; bytes > 0; skip = 0) {
        char *place = at(held_spread, origin + table[block].offset + skip);
        jlong length = table[block + 1].position - table[block].position - skip;
        length = length < bytes ? length : bytes;
        move_block(outward ? next : place, outward ? place : next, length);
        next += length;
        bytes -= length;
        if (++block == blocks) {
            block = 0;
            origin += stride;
        }
    }
    release(env, entries, (char *) table);
    release(env, packed, held_packed);
    release(env, spread, held_spread);
}

/* Returns the bytes moved, which may be fewer than asked, or -errno. */
NATIVE(jlong, memory_RawMemory, moveAcross, jint pid, jlong remote_address, jarray array, jlong offset, jlong bytes,
       jboolean write)
{
    char *held = hold(env, array);
    struct iovec local = {at(held, offset), bytes};
    struct iovec remote = {POINTER(remote_address), bytes};
    ssize_t moved = (write ? process_vm_writev : process_vm_readv)(pid, &local, 1, &remote, 1, 0);
    jlong result = moved < 0 ? -errno : moved;
    release(env, array, held);
    return result;
}
