/* The loops that copy host memory. */
#ifndef RONDO_COPY_H
#define RONDO_COPY_H

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "jni_support.h"

/*
 * From 2 KiB to 1 MiB glibc copies with REP MOVSB, which on some processors runs at a tenth of its speed when the target
 * lies 1 to 31 bytes further into its page than the source. That is where a large array lies, behind its header. Shorter
 * pieces go through registers instead.
 */
static inline void move_bytes(char *to, const char *from, size_t bytes)
{
    size_t lead = (ADDRESS(to) - ADDRESS(from)) & 4095;
    size_t piece = lead > 0 && lead < 32 && bytes <= 1 << 20 ? 2048 : bytes;
    for (size_t done = 0; done < bytes; done += piece) {
        memmove(to + done, from + done, bytes - done < piece ? bytes - done : piece);
    }
}

/* Writes the whole cache lines of the target past the caches, where the processor has stores for that. */
static inline void stream_bytes(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    if (bytes >= 128) {
        done = -ADDRESS(to) & 63;
        memcpy(to, from, done);
        for (; done + 64 <= bytes; done += 64) {
            for (int i = 0; i < 4; i++) {
                _mm_stream_si128((__m128i *) (to + done) + i, _mm_loadu_si128((const __m128i *) (from + done) + i));
            }
        }
        _mm_sfence();
    }
#endif
    memcpy(to + done, from + done, bytes - done);
}

#endif
