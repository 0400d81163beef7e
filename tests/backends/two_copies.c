/* A program with Yoke linked in, which also loads the shared library. Each copy must run its own compiled kernel. */
#include <dlfcn.h>
#include <stdio.h>
#include <yoke.h>

#define OTHERS(function) ((__typeof__(function) *)dlsym(other, #function))

int main(int argc, char **argv) {
    void *other = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!other) return puts("give the path of libyoke.so"), 1;
    int value = 0;
    const yoke_launch *launch = YOKE_LAUNCH(.kernel = "k", .global = {1}, YOKE_ARGS(yoke_host(&value, 1)));
    yoke_context *own = yoke_open("cpu"), *theirs = OTHERS(yoke_open)("cpu");
    yoke_run(yoke_compile(own, "kernel void k(global int *x) { *x += 1; }", NULL), launch);
    OTHERS(yoke_run)(OTHERS(yoke_compile)(theirs, "kernel void k(global int *x) { *x += 10; }", NULL), launch);
    OTHERS(yoke_close)(theirs);
    yoke_close(own);
    printf("%d\n", value);
    return value != 11;
}
