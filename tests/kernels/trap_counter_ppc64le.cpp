// Each floating-point instruction of the function is replaced by an illegal one for the length of the call.
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <optional>

#include "tests/kernels/trap_counter.h"

namespace floplab::testing {
namespace {

using enum Operation;

// From the opcode map of the Power ISA, for primary opcode 60. In the XX3 form's 8 bits of extended opcode,
// bits 5 and 6 choose between scalar single, scalar double, vector single and vector double, and the low 5
// bits the operation. The XX2 form has one bit more.
std::optional<Term> decode(std::uint32_t word) {
    const unsigned primary = word >> 26, xx3 = word >> 3 & 0xff, xx2 = word >> 2 & 0x1ff;
    // The classic floating-point instructions, other than fmr: no kernel should have any.
    if (primary == 59 || (primary == 63 && (word >> 1 & 0x3ff) != 72))
        return Term{OtherFloat, Precision::None, Width::Scalar, 1, 1, 1};
    if (primary != 60) return {};
    const auto typed = [&](Operation operation, unsigned kind) {
        const std::uint64_t lanes = kind < 2 ? 1 : kind == 2 ? 4 : 2;
        return Term{operation,
                    kind % 2 ? Precision::Double : Precision::Single,
                    kind < 2 ? Width::Scalar : Width::Bits128,
                    1,
                    lanes,
                    lanes};
    };
    const auto on_bits = [](Operation operation) {
        return Term{operation, Precision::None, Width::Bits128, 1, 1, 1};
    };
    static const std::map<unsigned, Operation> kBinary{{0, Add}, {8, Sub},      {16, Mul},     {24, Div},
                                                       {1, Fma}, {11, Compare}, {128, MinMax}, {136, MinMax}};
    static const std::map<unsigned, Operation> kUnary{{11, Sqrt}, {26, Estimate}, {10, Estimate}};
    static const std::map<unsigned, unsigned> kConversions{{344, 1}, {376, 1}, {152, 2},
                                                           {184, 2}, {472, 3}, {504, 3}};
    if (xx3 == 146) return on_bits(Move);
    if (xx3 == 154) return on_bits(Logic);
    if ((xx3 & 0x9f) == 10) return on_bits(Shuffle);
    if (const auto found = kBinary.find(xx3 & 0x9f); found != kBinary.end())
        return typed(found->second, xx3 >> 5 & 3);
    if (const auto found = kUnary.find(xx2 & 0x13f); found != kUnary.end())
        return typed(found->second, xx2 >> 6 & 3);
    if (const auto found = kConversions.find(xx2); found != kConversions.end())
        return typed(Convert, found->second);
    return Term{OtherFloat, Precision::None, Width::Scalar, 1, 1, 1};
}

std::map<std::uint32_t*, std::uint32_t> replaced;
Work counted;

void count_and_skip(int, siginfo_t*, void* context) {
    constexpr int kNextInstruction = 32;
    auto& address = static_cast<ucontext_t*>(context)->uc_mcontext.gp_regs[kNextInstruction];
    counted.add(*decode(replaced.at(reinterpret_cast<std::uint32_t*>(address))));
    address += 4;
}

}  // namespace

bool can_count_by_traps(const Kernel&) { return true; }

// A kernel with a formula is one function that calls nothing. A word of zeros ends it: its traceback table.
Work count_by_traps(Call call) {
    auto* begin = reinterpret_cast<std::uint32_t*>(call.function);
    // Of two kernels with the same code, the compiler makes one set r2 and branch to the other.
    if (begin[2] >> 26 == 18 && begin[3] == 0) begin += 2 + (static_cast<std::int32_t>(begin[2] << 6) >> 8);
    auto* end = begin;
    while (*end != 0) ++end;
    const auto page = reinterpret_cast<std::uintptr_t>(begin) & -static_cast<std::uintptr_t>(getpagesize());
    if (mprotect(reinterpret_cast<void*>(page), reinterpret_cast<std::uintptr_t>(end) - page,
                 PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        std::abort();
    const auto write = [&](bool originals) {
        for (const auto& [place, word] : replaced) *place = originals ? word : 0;
        __builtin___clear_cache(reinterpret_cast<char*>(begin), reinterpret_cast<char*>(end));
    };

    replaced.clear();
    counted = {};
    for (std::uint32_t* place = begin; place != end; ++place)
        if (decode(*place)) replaced[place] = *place;
    write(false);
    call_with_handler(call, SIGILL, count_and_skip);
    write(true);
    return counted;
}

}  // namespace floplab::testing
