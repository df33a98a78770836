#include "tests/core/tracer/oracle.h"

namespace floplab::testing {

// Only a debugger can step AArch64 code, and qemu has no ptrace. The random programs count themselves
// instead.
std::optional<Executed> single_step(Call) { return std::nullopt; }

}  // namespace floplab::testing
