/*
 * glibc 2.34 moved these functions from libdl and libpthread into libc under a new symbol version. Asking for the original
 * one, which every later glibc keeps, lets a jar built on a recent system load on an older cluster.
 */
#if defined(__x86_64__)
#define RONDO_ORIGINAL(name) __asm__(".symver " #name "," #name "@GLIBC_2.2.5")
#elif defined(__aarch64__)
#define RONDO_ORIGINAL(name) __asm__(".symver " #name "," #name "@GLIBC_2.17")
#endif

#ifdef RONDO_ORIGINAL
RONDO_ORIGINAL(dladdr);
RONDO_ORIGINAL(dlclose);
RONDO_ORIGINAL(dlerror);
RONDO_ORIGINAL(dlopen);
RONDO_ORIGINAL(dlsym);
RONDO_ORIGINAL(sem_init);
RONDO_ORIGINAL(sem_post);
RONDO_ORIGINAL(sem_timedwait);
#endif
