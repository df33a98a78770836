// Random x86 programs. rax gathers a checksum, r8 is fuel for recursion, rdi points to the result, and the
// flags and one word of the red zone are live everywhere.
#include <random>

#include "tests/core/tracer/oracle.h"

namespace floplab::testing {
namespace {

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Code program() {
        put({0xe9});
        const std::size_t entry = gap();
        for (int i = 0; i < 4; ++i) function();
        close(entry);
        put({0xb8, pick(256), pick(256), pick(256), 0});  // mov eax, a seed
        put({0x41, 0xb8, 3, 0, 0, 0});                    // mov r8d, 3
        put({0x31, 0xc9, 0x31, 0xd2});                    // xor ecx, ecx; xor edx, edx
        put({0x0f, 0x57, 0xc0, 0x0f, 0x57, 0xc9});        // xorps xmm0, xmm0; xorps xmm1, xmm1
        for (const std::size_t function : functions_) call(function);
        put({0x48, 0x89, 0x07, 0xc3});  // mov [rdi], rax; ret
        return code_;
    }

private:
    unsigned pick(std::size_t choices) { return random_() % choices; }
    void put(std::initializer_list<unsigned> bytes) { code_.insert(code_.end(), bytes.begin(), bytes.end()); }
    // Leaves room for a 32-bit distance, and returns where that is measured from.
    std::size_t gap() {
        put({0, 0, 0, 0});
        return code_.size();
    }
    void aim(std::size_t from, std::size_t to) {
        const auto distance = static_cast<std::uint32_t>(to - from);
        std::memcpy(&code_[from - 4], &distance, 4);
    }
    void close(std::size_t from) { aim(from, code_.size()); }
    void fill_red_zone() { put({0x48, 0x89, 0x44, 0x24, 0xf8}); }  // mov [rsp - 8], rax

    void function() {
        const std::size_t start = code_.size();
        fill_red_zone();
        pieces(2);
        put({0x4c, 0x89, 0xc1, 0xe3, 9});     // mov rcx, r8; jrcxz to the return
        put({0x4d, 0x8d, 0x40, 0xff, 0xe8});  // lea r8, [r8 - 1]; call this function
        aim(gap(), start);
        pick(2) ? put({0xc3}) : put({0xc2, 0, 0});
        functions_.push_back(start);
    }

    void call(std::size_t function) {
        const bool direct = pick(2);
        direct ? put({0xe8}) : put({0x4c, 0x8d, 0x0d});  // or lea r9, [function]
        aim(gap(), function);
        if (!direct) pick(2) ? put({0x41, 0xff, 0xd1}) : put({0x41, 0x51, 0xff, 0x14, 0x24, 0x41, 0x59});
        fill_red_zone();
    }

    void pieces(int depth) {
        for (unsigned count = 1 + pick(5); count > 0; --count)
            depth > 0 && pick(2) ? control(depth - 1) : straight();
    }

    void straight() {
        constexpr unsigned kPrefixes[] = {0x40, 0x66, 0xf2, 0xf3},
                           kArithmetic[] = {0x51, 0x58, 0x59, 0x5c, 0x5e};
        switch (pick(11)) {
        case 0: return put({kPrefixes[pick(4)], 0x0f, kArithmetic[pick(5)], 0xc1});
        case 1:
            if (!__builtin_cpu_supports("fma")) return;
            return put({0xc4, 0xe2, 0x71 | pick(2) << 7 | pick(2) << 2, 0xb8 + pick(8), 0xc1});
        case 2:
            if (!__builtin_cpu_supports("avx512vl")) return;
            put({0xc5, 0xf8, 0x92, 0xc8});  // kmovw k1, eax
            for (unsigned count = 1 + pick(3); count > 0; --count) {
                put({0x62, 0xf1, 0x74 + 0x81 * pick(2), 0x09 | pick(3) << 5, kArithmetic[1 + pick(4)], 0xc1});
                if (pick(2)) put({0xc5, 0xf8, 0x44, 0xc9});  // knotw k1, k1
            }
            return;
        case 3:
            return put({0x48, 0x05 | pick(8) << 3, pick(256), pick(256), pick(256), pick(256)});  // add...cmp
        case 4: return put({0x48, 0x83, 0xd0, pick(256)});                                        // adc
        case 5:
            return put({0x0f, 0x90 | pick(16), 0xc2, 0x48, 0x8d, 0x04, 0x42});  // setcc dl; rax = 2 rax + rdx
        case 6: return put({0x48, 0x13, 0x44, 0x24, 0xf8});                     // adc rax, [rsp - 8]
        case 7: return fill_red_zone();
        case 8: return put({0x48, 0xff, 0xc0 | pick(2) << 3});  // inc or dec, which keep the carry
        case 9: return put({0x48, 0xc1, 0xc0, pick(3)});        // rol, which at 0 keeps every flag
        default:
            // mov r9, rdi; lea rdi, [scratch]; mov ecx, count; rep stosb; mov rdi, r9
            return put({0x49, 0x89, 0xf9, 0x48, 0x8d, 0x7f, 24, 0xb9, pick(9), 0, 0, 0, 0xf3, 0xaa, 0x4c,
                        0x89, 0xcf});
        }
    }

    void control(int depth) {
        switch (pick(6)) {
        case 0: {
            put({0x0f, 0x80 | pick(16)});
            const std::size_t skip = gap();
            pieces(depth);
            return close(skip);
        }
        case 1: {
            put({0x41, 0xba, 1 + pick(9), 0, 0, 0});  // mov r10d, turns
            const std::size_t top = code_.size();
            pieces(0);
            put({0x41, 0xff, 0xca, 0x0f, 0x85});  // dec r10d; jnz
            return aim(gap(), top);
        }
        case 2: return put({0xb9, 1 + pick(4), 0, 0, 0, 0x48, 0x11, 0xc8, 0xe2, 0xfb});  // adc rax, rcx; loop
        case 3: {
            // Data among the code, which is then read.
            put({0xeb, 8});
            const std::size_t data = code_.size();
            for (int i = 0; i < 8; ++i) put({pick(256)});
            put({0x48, 0x13, 0x05});  // adc rax, [data]
            return aim(gap(), data);
        }
        case 4: {
            // setcc dl; lea r9, [arms]; lea r9, [r9 + 4 rdx]; jmp r9. The first arm is one addsd.
            put({0x0f, 0x90 | pick(16), 0xc2, 0x4c, 0x8d, 0x0d, 7, 0, 0, 0, 0x4d, 0x8d, 0x0c, 0x91, 0x41,
                 0xff, 0xe1});
            return put({0xf2, 0x0f, 0x58, 0xc1});
        }
        default:
            if (!functions_.empty()) call(functions_[pick(functions_.size())]);
        }
    }

    std::mt19937 random_;
    Code code_;
    std::vector<std::size_t> functions_;
};

}  // namespace

Code random_program(unsigned seed) { return Generator(seed).program(); }

Code adding_function(unsigned additions) {
    Code code;
    // Each addsd is followed by a jump to the next instruction, so that it is a block.
    while (additions-- > 0) code.insert(code.end(), {0xf2, 0x0f, 0x58, 0xc0, 0xeb, 0});
    code.push_back(0xc3);
    return code;
}

}  // namespace floplab::testing
