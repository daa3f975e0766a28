/* Linked into every C and C++ bot. Stored recipes refer to this file's name. */
#define _GNU_SOURCE 1
#include <stdio.h>

__attribute__((constructor)) static void flush_each_line(void) {
#ifdef _WIN32
    setvbuf(stdout, NULL, _IONBF, 0);
#else
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
#endif
}

#ifdef __GLIBC__
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void exit_as_if_killed(int number) { _exit(128 + number); }

/* In a container the bot is PID 1, for which the kernel discards a signal that has no handler. */
__attribute__((constructor(101))) static void handle_fatal_signals(void) {
    if (getpid() != 1) return;
    signal(SIGABRT, exit_as_if_killed);
    signal(SIGTERM, exit_as_if_killed);
}

/* glibc would reserve the main thread's stack limit for each thread. */
__attribute__((constructor(101))) static void set_thread_stack_size(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    pthread_setattr_default_np(&attributes);
}
#endif
