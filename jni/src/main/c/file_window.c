/* The bitmap of io.rondo.file.FileWindow, which may lie in shared memory. */
#include <string.h>

#include "jni_support.h"

#define ALL UINT64_MAX

static void set_bits(uint64_t *word, uint64_t bits)
{
    if (bits == ALL) {
        __atomic_store_n(word, ALL, __ATOMIC_RELAXED);
    } else {
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    }
}

/* An atomic instruction is slow, so the bits of a word are collected first. */
NATIVE(void, file_FileWindow, mark, jlong marks, jint offset, jint stride, jint bytes, jint blocks)
{
    uint64_t *words = POINTER(marks);
    size_t word = offset / 64;
    uint64_t bits = 0;
    for (jlong block = 0; block < blocks; block++) {
        for (size_t from = offset + block * stride, end = from + bytes, count; from < end; from += count) {
            if (from / 64 != word) {
                set_bits(words + word, bits);
                word = from / 64;
                bits = 0;
            }
            count = end - from < 64 - from % 64 ? end - from : 64 - from % 64;
            bits |= ALL >> (64 - count) << from % 64;
        }
    }
    set_bits(words + word, bits);
}

NATIVE(void, file_FileWindow, clear, jlong marks, jlong bytes)
{
    memset(POINTER(marks), 0, bytes);
}

NATIVE(jint, file_FileWindow, find, jlong marks, jint from, jint size, jboolean value)
{
    const uint64_t *words = POINTER(marks);
    uint64_t flip = value ? 0 : ALL;
    uint64_t wanted = ALL << from % 64;
    for (jint word = from / 64; word * 64 < size; word++, wanted = ALL) {
        uint64_t found = (words[word] ^ flip) & wanted;
        if (found != 0) {
            return word * 64 + __builtin_ctzll(found); /* No bit past the size is ever set. */
        }
    }
    return size;
}
