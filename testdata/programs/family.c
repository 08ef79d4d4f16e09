/* family LIBRARY PROGRAM...: works in a library that it loads, in the C library, in the vdso and in
 * the kernel, while its child works and then runs PROGRAM. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WORK = 10000000 };

static __attribute__((noinline)) unsigned child_work(unsigned state)
{
    for (long i = 0; i < WORK; i++) /* @child_loop */
        state = state * 17 + (state >> 3);
    return state;
}

int main(int argc, char **argv)
{
    void *library = argc > 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return 2;
    if (fork() == 0) {
        printf("%u\n", child_work(argc));
        execv(argv[2], argv + 2);
        return 2;
    }
    unsigned (*work)(unsigned, long);
    *(void **)&work = dlsym(library, "plugin_work");
    unsigned sum = work(argc, WORK);
    struct timespec now;
    for (long i = 0; i < WORK / 4; i++)
        sum += rand_r(&sum);
    for (long i = 0; i < WORK / 100; i++)
        sum += clock_gettime(CLOCK_MONOTONIC, &now) + getppid();
    printf("%u\n", sum);
    wait(NULL);
    return 0;
}
