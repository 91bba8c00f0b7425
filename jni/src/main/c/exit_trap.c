/* What io.rondo.os.Linux.trapExit does when the process exits. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jni_support.h"

/* The JVM answers such a signal by exiting with the status that a shell would report. */
#define STATUS_OF(signal) (128 + (signal))

static char complaint[256];
static int instead_of_zero;
static atomic_bool armed;
static atomic_flag registered = ATOMIC_FLAG_INIT;

static void on_process_exit(int status, UNUSED void *data)
{
    if (!armed || status == STATUS_OF(SIGHUP) || status == STATUS_OF(SIGINT) || status == STATUS_OF(SIGTERM)) {
        return;
    }
    fputs(complaint, stderr);
    if ((status & 0xff) == 0) {
        fflush(NULL);
        _exit(instead_of_zero);
    }
}

NATIVE(void, os_Linux, trapExit, jstring line, jint status)
{
    const char *text = (*env)->GetStringUTFChars(env, line, NULL);
    snprintf(complaint, sizeof complaint, "%s\n", text);
    (*env)->ReleaseStringUTFChars(env, line, text);
    instead_of_zero = status;
    Dl_info library;
    /* The handler cannot be taken back, so its code must stay even if the class loader goes. */
    if (!atomic_flag_test_and_set(&registered) && dladdr(complaint, &library) != 0
        && dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE) != NULL) {
        on_exit(on_process_exit, NULL);
    }
    armed = 1;
}

NATIVE(void, os_Linux, untrapExit)
{
    armed = 0;
}
