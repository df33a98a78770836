#pragma once

#include <cmath>

#include "kernels/machinery/textbook.h"

namespace floplab::kernels {

// The input is A and then B, each row after row.
struct Gemm : ScalarFamily<Step::Fma> {
    template <class Unit, int>
    static void run(void* argument) {
        using S = Scalar<Unit>;
        const auto [a, c, constants, n, stop] = *static_cast<const Arrays*>(argument);
        const std::byte* b = a + n * n * Unit::bytes();
        for (std::size_t row = 0; row < n * n; row += n) {
            for (std::size_t j = 0; j < n; ++j) {
                if (j % 64 == 63 && stopped(*stop)) return;
                auto sum = S::load(constants, 0);
                for (std::size_t k = 0; k < n; ++k)
                    sum = S::fma(sum, S::load(a, row + k), S::load(b, k * n + j));
                S::store(c, row + j, sum);
            }
        }
    }

    static Counts counts(std::uint64_t n) {
        return {.fma = n * n * n, .load = n * n * (2 * n + 1), .store = n * n};
    }

    // A long sum in native half could be off by too much to check. Sums of zeros and ones are exact.
    static bool whole_inputs(const Problem& p) { return p.shape.arithmetic == Precision::Half && p.n > 64; }

    static void fill(Problem& p) {
        Random random;
        for (std::size_t i = 0; i < p.input.size() && !stopped(p.stop); ++i) {
            const double value = 1.1 * random.next();
            p.input.set(i, whole_inputs(p) ? std::round(value) : value);
        }
    }

    static std::uint64_t wrong_elements(const Problem& p) {
        const std::size_t n = p.n;
        Numbers doubles(Precision::Double, n * n + n);
        auto *b = reinterpret_cast<double*>(doubles.data()), *row = b + n * n;
        for (std::size_t i = 0; i < n * n && !stopped(p.stop); ++i) b[i] = p.input[n * n + i];
        const double each_term = rounding_error(p.shape.arithmetic) + 2 * rounding_error(Precision::Double);
        const double relative = static_cast<double>(n + 2) * each_term + rounding_error(p.shape.precision);
        std::uint64_t wrong = 0;
        for (std::size_t i = 0; i < n; ++i) {
            for (std::size_t j = 0; j < n; ++j) row[j] = 0;
            for (std::size_t k = 0; k < n; ++k) {
                if (stopped(p.stop)) return 0;
                const double a = p.input[i * n + k];
                for (std::size_t j = 0; j < n; ++j) row[j] += a * b[k * n + j];
            }
            for (std::size_t j = 0; j < n; ++j) {
                const double allowed = whole_inputs(p) ? 0 : relative * row[j] + tiniest(p.shape.precision);
                wrong += !(std::abs(p.output[i * n + j] - row[j]) <= allowed);
            }
        }
        return wrong;
    }

    static Kernel describe(const Body& body) {
        return textbook_kernel({"gemm", "Multiplies two n × n matrices with scalar FMAs.", "2n³", 4096,
                                counts, [](std::uint64_t n) { return 2 * n * n; },
                                [](std::uint64_t n) { return n * n; }, fill, wrong_elements},
                               body);
    }
};

}  // namespace floplab::kernels
