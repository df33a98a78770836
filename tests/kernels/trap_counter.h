// Counts floating-point instructions from the built code: each one traps, is decoded and is stepped over.
// The results are then rubbish, but no kernel's control flow depends on them.
#pragma once

#include <csignal>

#include "kernels/kernel.h"

namespace floplab::testing {

// Whether all of the kernel's floating-point instructions can be made to trap here.
bool can_count_by_traps(const Kernel& kernel);
// Masks are not read: every lane counts as active.
Work count_by_traps(Call call);

inline void call_with_handler(Call call, int signal, void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action = {}, before = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, &action, &before);
    call();
    sigaction(signal, &before, nullptr);
}

}  // namespace floplab::testing
