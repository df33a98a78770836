#pragma once

#include <cmath>

#include "kernels/machinery/textbook.h"

namespace floplab::kernels {

struct Normalize : ScalarFamily<Step::Sqrt> {
    // Squares are summed in blocks, and the blocks pairwise. That takes the same n adds as one running sum,
    // which in half precision would stop growing at 2048.
    static constexpr std::size_t kBlock = 64;

    template <class Unit, int>
    static void run(void* argument) {
        using S = Scalar<Unit>;
        const auto [x, out, constants, n, stop] = *static_cast<const Arrays*>(argument);
        if (n == 0) return;
        typename S::Number pending[32];
        int depth = 0;
        for (std::size_t block = 0, i = 0; i < n; ++block) {
            if (block % kPollInterval == kPollInterval - 1 && stopped(*stop)) return;
            const std::size_t end = n - i < kBlock ? n : i + kBlock;
            auto sum = S::load(x, i);
            sum = S::mul(sum, sum);
            while (++i < end) {
                const auto value = S::load(x, i);
                sum = S::add(sum, S::mul(value, value));
            }
            for (std::size_t carry = block; carry & 1; carry >>= 1) sum = S::add(sum, pending[--depth]);
            pending[depth++] = sum;
        }
        auto total = S::load(constants, 0);
        while (depth > 0) total = S::add(total, pending[--depth]);
        const auto norm = S::sqrt(total);
        std::uint64_t left = n;
        for (std::size_t i = 0; const std::uint64_t stretch = next_stretch(left, *stop);)
            for (const std::size_t end = i + stretch; i < end; ++i)
                S::store(out, i, S::div(S::load(x, i), norm));
    }

    static Counts counts(std::uint64_t n) {
        const std::uint64_t blocks = (n + kBlock - 1) / kBlock;
        return {.add = n, .mul = n, .div = n, .sqrt = 1, .load = 2 * n + blocks, .store = n + blocks};
    }

    static void fill(Problem& p) {
        // The sum of squares must stay below 65504, the largest half.
        const double largest = p.shape.precision == Precision::Half && p.n > 100'000 ? 1.1 / 16 : 1.1;
        Random random;
        for (std::size_t i = 0; i < p.n && !stopped(p.stop); ++i) p.input.set(i, largest * random.next());
    }

    static std::uint64_t wrong_elements(const Problem& p) {
        double sum = 0, lost = 0;  // compensated, to be more exact than the kernel in double too
        for (std::size_t i = 0; i < p.n && !stopped(p.stop); ++i) {
            const double term = p.input[i] * p.input[i] - lost, next = sum + term;
            lost = (next - sum) - term;
            sum = next;
        }
        // A square goes through one block's adds and at most 20 more; the root halves their error.
        const double roundings = (static_cast<double>(p.n < kBlock ? p.n : kBlock + 20) + 1) / 2 + 6;
        const double relative =
            roundings * rounding_error(p.shape.arithmetic) + rounding_error(p.shape.precision);
        const double norm = std::sqrt(sum), floor = tiniest(p.shape.precision);
        std::uint64_t wrong = 0;
        for (std::size_t i = 0; i < p.n && !stopped(p.stop); ++i) {
            const double right = p.input[i] / norm;
            wrong += !(std::abs(p.output[i] - right) <= relative * right + floor);
        }
        return wrong;
    }

    static Kernel describe(const Body& body) {
        const auto length = [](std::uint64_t n) { return n; };
        return textbook_kernel({"normalize", "Divides a vector of n elements by its length.", "3n + 1",
                                10'000'000, counts, length, length, fill, wrong_elements},
                               body);
    }
};

}  // namespace floplab::kernels
