// Compiled code to be traced. Each function takes a count n, and does n additions and no other FLOPs.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/kernel.h"

namespace floplab::testing {

using Subject = void (*)(void* n);

inline Call call_of(Subject subject, std::uintptr_t n) { return {subject, reinterpret_cast<void*>(n)}; }
// The additions that this thread's subjects have done, by their own count.
double additions_done();

// Out of the sanitizers' sight, which allow no store to a program's code.
void write_code(std::uint8_t* place, std::span<const std::uint8_t> code);

void adds_in_a_loop(void* n);
void recurses(void* n);
void jumps_through_tables(void* n);
void catches_exceptions(void* n);
void jumps_long(void* n);
void switches_stacks(void* n);
void sorts_and_allocates(void* n);
void updates_atomics(void* n);
void makes_system_calls(void* n);
void reads_the_clock(void* n);

void throws_out(void* n);
void starts_a_thread(void* n);
void forks(void* n);
void handles_a_signal(void* n);
void traps(void* n);

}  // namespace floplab::testing
