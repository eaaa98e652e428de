// Every way in which a C++ function's symbol or debug information can differ from the name that the
// compiler looks up in a profile. Each function with hot_ in its name runs a loop of its own.
#include <coroutine>
#include <cstdlib>

#define OUT_OF_LINE __attribute__((noinline))

volatile long sink;

OUT_OF_LINE static void hot_overload(long n)
{
    for (long i = 0; i < n; i++)
        sink = sink + i;
}

OUT_OF_LINE static void hot_overload(double limit)
{
    long n = static_cast<long>(limit);

    for (long i = 0; i < n; i++)
        sink = sink - i;
}

namespace {

struct First {
    OUT_OF_LINE void hot_method(long n)
    {
        for (long i = 0; i < n; i++)
            sink = sink ^ i;
    }
};

struct Second {
    OUT_OF_LINE void hot_method(long n)
    {
        for (long i = 0; i < n; i++) {
            if (sink == -1)
                throw i;
            sink = (sink & 0xffff) | i;
        }
    }
};

} // namespace

// Its complete and its base constructor are two names for one piece of code.
struct hot_constructor {
    OUT_OF_LINE explicit hot_constructor(long n);
};

hot_constructor::hot_constructor(long n)
{
    for (long i = 0; i < n; i++)
        sink = sink + 5;
}

inline void hot_lambdas(long n)
{
    auto first = [](long rounds) OUT_OF_LINE {
        for (long i = 0; i < rounds; i++)
            sink = sink + 3;
    };
    auto second = [&]() OUT_OF_LINE {
        for (long i = 0; i < n; i++)
            sink = sink * 7;
    };
    first(n);
    second();
}

OUT_OF_LINE static void hot_inlined_lambda(long n)
{
    auto step = [&](long factor) {

        for (long i = 0; i < n; i++)
            sink = sink + factor * i;
    };
    step(9);
}

struct Task {
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};

OUT_OF_LINE Task hot_coroutine(long n)
{
    for (long i = 0; i < n; i++) {
        sink = sink + 11;
        if (i % 64 == 0)
            co_await std::suspend_always{};
    }
}

int main(int argc, char **argv)
{
    long n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
    for (int round = 0; round < 200; round++) {
        hot_overload(n);
        hot_overload(static_cast<double>(n));
        First().hot_method(n);
        Second().hot_method(n);
        hot_constructor constructed(n);
        hot_lambdas(n);
        hot_inlined_lambda(n);
        Task task = hot_coroutine(n);
        while (!task.handle.done())
            task.handle.resume();
        task.handle.destroy();
    }
}
