#include "tests/core/tracer/subjects.h"

#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace floplab::testing {
namespace {

thread_local volatile double sum = 0;
thread_local volatile std::uintptr_t sink = 0;

void add() { sum = sum + 1; }

template <class Step>
void repeat(void* n, Step step) {
    for (std::uintptr_t i = 0; i < reinterpret_cast<std::uintptr_t>(n); ++i) step(i);
}

[[gnu::noinline]] void halve(std::uintptr_t n) {
    if (n == 1) add();
    if (n <= 1) return;
    halve(n / 2);
    halve(n - n / 2);
    sink = n;
}

struct AddsWhenUnwound {
    ~AddsWhenUnwound() { add(); }
};

[[gnu::noinline]] void throw_through_a_destructor() {
    const AddsWhenUnwound adds;
    throw 7;
}

[[gnu::noinline]] void jump_back(std::jmp_buf& place) { std::longjmp(place, 1); }

[[gnu::noinline]] void add_after_a_long_jump(std::uintptr_t) {
    std::jmp_buf place;
    if (setjmp(place) == 0) jump_back(place);
    add();
}

thread_local ucontext_t caller, coroutine;

void add_and_yield() {
    for (;;) {
        add();
        swapcontext(&coroutine, &caller);
    }
}

}  // namespace

double additions_done() { return sum; }

void write_code(std::uint8_t* place, std::span<const std::uint8_t> code) {
    for (std::size_t i = 0; i < code.size(); ++i) static_cast<volatile std::uint8_t*>(place)[i] = code[i];
    __builtin___clear_cache(reinterpret_cast<char*>(place), reinterpret_cast<char*>(place + code.size()));
}

void adds_in_a_loop(void* n) {
    repeat(n, [](auto) { add(); });
}

void recurses(void* n) { halve(reinterpret_cast<std::uintptr_t>(n)); }

void jumps_through_tables(void* n) {
    static void (*volatile const steps[])() = {add, [] { halve(1); }};
    repeat(n, [](std::uintptr_t i) {
        switch (i % 7) {
        case 0: sink = sink + 3; break;
        case 1: sink = sink * 5; [[fallthrough]];
        case 2: sink = sink ^ 9; break;
        case 3: halve(0); break;
        case 4: sink = sink >> 1; [[fallthrough]];
        case 5: sink = ~sink; break;
        default: sink = i;
        }
        steps[i % 2]();
    });
}

void catches_exceptions(void* n) {
    repeat(n, [](auto) {
        try {
            throw_through_a_destructor();
        } catch (int value) {
            sink = value;
        }
    });
}

void jumps_long(void* n) { repeat(n, add_after_a_long_jump); }

void switches_stacks(void* n) {
    static thread_local char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, add_and_yield, 0);
    repeat(n, [](auto) { swapcontext(&caller, &coroutine); });
}

void sorts_and_allocates(void* n) {
    repeat(n, [](auto i) {
        char* const text = strdup("the quick brown fox");
        std::qsort(text, std::strlen(text) - i % 5, 1,
                   [](const void* a, const void* b) { return std::memcmp(a, b, 1); });
        if (text[0] == ' ') add();
        std::free(text);
    });
}

void updates_atomics(void* n) {
    std::atomic<std::uintptr_t> count = 0;
    repeat(n, [&](auto i) {
        std::uintptr_t wrong = i + 1;
        if (!count.compare_exchange_strong(wrong, 0) && count.fetch_add(1) == i) add();
    });
}

void makes_system_calls(void* n) {
    repeat(n, [](auto) {
        if (getppid() >= 0 && close(-1) == -1 && errno == EBADF) add();
    });
}

void reads_the_clock(void* n) {
    repeat(n, [](auto) {
        timespec now{};
        if (clock_gettime(CLOCK_REALTIME, &now) == 0 && now.tv_sec > 0) add();
    });
}

void throws_out(void* n) {
    adds_in_a_loop(n);
    throw 7;
}

void starts_a_thread(void* n) {
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, [](void*) -> void* { return nullptr; }, nullptr) != 0) return;
    pthread_join(thread, nullptr);
    adds_in_a_loop(n);
}

void forks(void* n) {
    const pid_t child = fork();
    if (child == 0) _exit(5);
    int status = 0;
    if (waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5) adds_in_a_loop(n);
}

void handles_a_signal(void* n) {
    const auto before = std::signal(SIGUSR1, [](int) { add(); });
    repeat(n, [](auto) { std::raise(SIGUSR1); });
    std::signal(SIGUSR1, before);
}

void traps(void* n) {
    adds_in_a_loop(n);
    __builtin_trap();
}

}  // namespace floplab::testing
