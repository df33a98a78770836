// Random AArch64 programs that count themselves: x9 the instructions and x10 the FLOPs. x1 gathers a
// checksum, x8 is fuel for recursion, x0 points to the result, and the flags, x16 and x17 are live
// everywhere.
#include <sys/auxv.h>

#include <random>

#include "tests/core/tracer/oracle.h"

namespace floplab::testing {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr Word kReturn = 0xd65f03c0, kPushLink = 0xf81f0ffe, kPopLink = 0xf84107fe;

Word set(Word reg, Word value) { return 0xd2800000 | value << 5 | reg; }
Word add_to(Word reg, Word value) { return 0x91000000 | value << 10 | reg << 5 | reg; }

Code bytes_of(const Words& words) {
    Code code(words.size() * sizeof(Word));
    std::memcpy(code.data(), words.data(), code.size());
    return code;
}

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Code program() {
        words_ = {set(9, 2), set(10, 0)};
        const std::size_t entry = run({0x14000000});
        for (int i = 0; i < 4; ++i) function();
        aim(entry, words_.size(), 26, 0);
        run({kPushLink, set(1, pick(65536)), set(8, 3), set(16, 1), set(17, 2),
             0xeb01003f});  // ...; cmp x1, x1
        for (const std::size_t function : functions_) call(function);
        run({kPopLink, 0xf9000001, 0xa900a809, kReturn});  // str x1, [x0]; stp x9, x10, [x0, 8]
        return bytes_of(words_);
    }

private:
    Word pick(std::size_t choices) { return random_() % choices; }
    // Instructions that always run together, after the one that counts them. Returns the last one's index.
    std::size_t run(const Words& words) {
        words_.push_back(add_to(9, words.size() + 1));
        words_.insert(words_.end(), words.begin(), words.end());
        return words_.size() - 1;
    }
    void aim(std::size_t from, std::size_t to, unsigned bits = 19, unsigned low = 5) {
        words_[from] |= (static_cast<Word>(to - from) & ((1U << bits) - 1)) << low;
    }

    void function() {
        const std::size_t start = words_.size();
        run({kPushLink});
        pieces(2);
        const std::size_t no_fuel = run({0xb4000008});     // cbz x8
        aim(run({0xd1000508, 0x94000000}), start, 26, 0);  // sub x8, x8, 1; bl
        aim(no_fuel, words_.size());
        run({kPopLink, kReturn});
        functions_.push_back(start);
    }

    void call(std::size_t function) {
        if (pick(2)) return aim(run({0x94000000}), function, 26, 0);
        const Word reg = pick(2) ? 30 : 3;
        aim(run({0x10000000 | reg}), function);  // adr
        run({0xd63f0000 | reg << 5});            // blr
    }

    void pieces(int depth) {
        for (Word count = 1 + pick(5); count > 0; --count)
            depth > 0 && pick(2) ? control(depth - 1) : straight();
    }

    void straight() {
        switch (pick(9)) {
        case 0: run({0x1e610800 | pick(4) << 12, add_to(10, 1)}); break;  // fmul, fdiv, fadd or fsub d0
        case 1: run({0x4e21cc00, add_to(10, 8)}); break;                  // fmla v0.4s
        case 2: predicated(); break;
        case 3: run({0xb1000021 | pick(2) << 30 | pick(4096) << 10}); break;  // adds or subs x1
        case 4: run({0x9a100021 | pick(2) << 16}); break;                     // adc x1, x1, x16 or x17
        case 5: run({0x9a910610 | pick(14) << 12}); break;                    // csinc x16, x16, x17
        case 6: run({0xca010231, 0x93c11c21}); break;  // eor x17, x17, x1; ror x1, x1, 7
        case 7: run({0xd53b4202, 0x8b020021}); break;  // mrs x2, nzcv; add x1, x1, x2
        default:
            // add x2, x0, 24; ldxr x3, [x2]; add x3, x3, x1; stxr w4, x3, [x2]. It is tried only once.
            run({0x91006002, 0xc85f7c43, 0x8b010063, 0xc8047c43, 0xf900005f});  // str xzr, [x2]
        }
    }

    void predicated() {
        if (!(getauxval(AT_HWCAP) & HWCAP_SVE)) return;
        // and x2, x1, 63; whilelo p1, xzr, x2
        run({0x92401422, 0x25221fe1 | pick(4) << 22});
        for (Word count = 1 + pick(3); count > 0; --count) {
            const Word size = (1 + pick(3)) << 22;
            Words words{0x65008420 | size | pick(3) << 16, 0x252c882a | size};  // fadd...; incp x10, p1
            if (pick(2)) words.insert(words.begin(), 0x0420bc40);               // movprfx z0, z2
            run(words);
        }
    }

    void control(int depth) {
        switch (pick(6)) {
        case 0:
        case 1: {
            // b.cond, cbz or cbnz x1, tbz or tbnz x1
            const Word branches[] = {0x54000000 | pick(16), 0xb4000001 | pick(2) << 24,
                                     0x36000001 | pick(2) << 24 | pick(8) << 19};
            // An exclusive load before it makes it a side exit. Such a load may go without a store.
            const Word branch = branches[pick(3)];
            const std::size_t skip = pick(3) ? run({branch}) : run({0xc85f7c03, branch});
            pieces(depth);
            return aim(skip, words_.size(), 14);
        }
        case 2: {
            run({set(11, 1 + pick(9))});
            const std::size_t top = words_.size();
            pieces(0);
            return aim(run({0xd100056b, 0xb500000b}), top);  // sub x11, x11, 1; cbnz x11
        }
        case 3: {
            // Data among the code, read into w2, x16, x17 or s3.
            constexpr Word kLoads[] = {0x18000002, 0x58000010, 0x98000011, 0x1c000003};
            const std::size_t data = run({0x14000003}) + 1;
            words_.insert(words_.end(), {Word(random_()), Word(random_())});
            const Word load = kLoads[pick(4)];
            aim(run({set(2, 0), load}), data);
            if (load == kLoads[3]) run({0x1e260062});  // fmov w2, s3
            run({0x8b020021});                         // add x1, x1, x2
            return;
        }
        case 4:
            // cset x2; adr x3, arms; add x3, x3, x2, lsl 3; br x3. The first arm is two instructions.
            run({0x9a9f07e2 | pick(14) << 12, 0x10000063, 0x8b020c63, 0xd61f0060});
            run({add_to(1, 1)});
            return;
        default:
            if (!functions_.empty()) call(functions_[pick(functions_.size())]);
        }
    }

    std::mt19937 random_;
    Words words_;
    std::vector<std::size_t> functions_;
};

}  // namespace

Code random_program(unsigned seed) { return Generator(seed).program(); }

Code adding_function(unsigned additions) {
    Words words;
    // Each fadd is followed by a jump to the next instruction, so that it is a block.
    while (additions-- > 0) words.insert(words.end(), {0x1e602800, 0x14000001});
    words.push_back(kReturn);
    return bytes_of(words);
}

}  // namespace floplab::testing
