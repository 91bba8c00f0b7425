/* For LD_PRELOAD: makes a long process_vm_readv on rank 1 flip a bit, hang or die, as the variable SPOIL says. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count, const struct iovec *remote,
    unsigned long remote_count, unsigned long flags)
{
    ssize_t moved = syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);
    if (moved > 4096 && strcmp(getenv("PMI_RANK"), "1") == 0) {
        while (strcmp(getenv("SPOIL"), "hang") == 0) {
            pause();
        }
        if (strcmp(getenv("SPOIL"), "die") == 0) {
            raise(SIGKILL);
        }
        ((char *) local->iov_base)[4000] ^= 1;
    }
    return moved;
}
