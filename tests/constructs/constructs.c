/*
 * Every way in which a C function's symbol or debug information can differ from the name that the
 * compiler looks up in a profile. Each function called hot_* runs a loop of its own.
 */
#include <stdlib.h>

#define OUT_OF_LINE __attribute__((noinline))

volatile long sink;

struct pair {
    long rounds, unused[8];
};

OUT_OF_LINE static void hot_static(long n)
{
    for (long i = 0; i < n; i++)
        sink += i;
}

/* GCC clones it for the constant, and splits off the call of abort. */
OUT_OF_LINE static void hot_constprop(long n, int factor)
{
    for (long i = 0; i < n; i++) {
        if (sink == -1)
            abort();
        sink = (sink & 0xffff) + i * factor;
    }
}

/* GCC clones it to pass the one field that it reads. */
OUT_OF_LINE static void hot_isra(const struct pair *pair)
{
    long n = pair->rounds;
    for (long i = 0; i < n; i++)
        sink ^= i;
}

static long add_sink(long value)
{
    return value + sink;
}

static long subtract_sink(long value)
{
    return value - sink;
}

/* clang clones it for each function that it is given. */
OUT_OF_LINE static long hot_specialized(long (*step)(long), long n)
{
    long sum = 0;
    for (long i = 0; i < n; i++)
        sum += step(i);
    return sum;
}

/* The linker folds these two into one. */
OUT_OF_LINE void hot_folded(long n)
{
    for (long i = 0; i < n; i++)
        sink |= i;
}

OUT_OF_LINE void hot_folded_twin(long n)
{
    for (long i = 0; i < n; i++)
        sink |= i;
}

/* With OpenMP, the second loop becomes a function of its own. */
OUT_OF_LINE void hot_parallel(long n)
{
    for (long i = 0; i < n; i++)
        sink -= i;
#pragma omp parallel for num_threads(1)
    for (long i = 0; i < n; i++)
        sink += 2 * i;
}

int main(int argc, char **argv)
{
    long n = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (int round = 0; round < 200; round++) {
        struct pair pair = {.rounds = n};
        hot_static(n);
        hot_constprop(n, 3);
        hot_isra(&pair);
        sink = hot_specialized(add_sink, n) + hot_specialized(subtract_sink, n);
        hot_folded(n);
        hot_folded_twin(n);
        hot_parallel(n);
    }
    return 0;
}
