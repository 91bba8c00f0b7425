/*
 * To preload: does as Linux does with kernel.yama.ptrace_scope=1. A process may copy from or to another only if it descends
 * from the tracer that the other has named. Each names it in a file of the folder in YAMA_FOLDER.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define PR_SET_PTRACER 0x59616d61

static void tracer_file(char *path, pid_t pid)
{
    sprintf(path, "%s/%d", getenv("YAMA_FOLDER"), pid);
}

static int number_in(const char *path, const char *format)
{
    int number = 0;
    FILE *file = fopen(path, "r");
    if (file != NULL) {
        number = fscanf(file, format, &number) == 1 ? number : 0;
        fclose(file);
    }
    return number;
}

int prctl(int option, unsigned long first, unsigned long second, unsigned long third, unsigned long fourth)
{
    if (option != PR_SET_PTRACER) {
        return syscall(SYS_prctl, option, first, second, third, fourth);
    }
    char path[4096];
    tracer_file(path, getpid());
    FILE *file = fopen(path, "w");
    fprintf(file, "%d", (int) first);
    return fclose(file);
}

static ssize_t copy(long call, pid_t target, const struct iovec *local, const struct iovec *remote)
{
    char path[4096];
    tracer_file(path, target);
    pid_t tracer = number_in(path, "%d");
    for (pid_t pid = getpid(); pid > 0; pid = number_in(path, "%*d (%*[^)]) %*c %d")) {
        if (pid == tracer) {
            return syscall(call, target, local, 1, remote, 1, 0);
        }
        sprintf(path, "/proc/%d/stat", pid);
    }
    errno = EPERM;
    return -1;
}

#define CHECKED(name) \
    ssize_t name(pid_t pid, const struct iovec *local, unsigned long locals, const struct iovec *remote, \
                 unsigned long remotes, unsigned long flags) \
    { \
        return locals == 1 && remotes == 1 && flags == 0 ? copy(SYS_##name, pid, local, remote) : -1; \
    }
CHECKED(process_vm_readv)
CHECKED(process_vm_writev)
