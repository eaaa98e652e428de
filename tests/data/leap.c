#include <stdlib.h>

static int is_leap(int year)
{
    return (year % 4 == 0 && year % 100 != 0) || year % 400 == 0;
}

static int is_olympic(int year)
{
    return year >= 1896 && year % 4 == 0;
}

int (*volatile tests[])(int) = {is_leap, is_olympic};

int main(int argc, char **argv)
{
    int years = argc > 1 ? atoi(argv[1]) : 0, found = 0;
    for (int i = 0; i < years; i++)
        found += tests[i % 10 == 0](1897 + i);
    return found < 0;
}
