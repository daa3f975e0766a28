/* Tries to block for 10 s in uninterruptible sleep (state D), as if waiting for disk I/O. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Alignas(16) char stack[65536];

static int sleep_in_thread(void *unused) {
    return syscall(SYS_nanosleep, &(struct timespec){10, 0}, 0);
}

int main(void) {
    int thread_flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
    puts("ready");
    if (clone(sleep_in_thread, stack + sizeof stack, thread_flags | CLONE_VFORK, 0) < 0) perror("clone");
}
