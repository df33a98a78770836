#pragma once

#include <cmath>

#include "kernels/machinery/textbook.h"

namespace floplab::kernels {

// The symmetric matrix and its factor are both stored as lower triangles, row after row.
struct Cholesky : ScalarFamily<Step::Sqrt> {
    FLOPLAB_INLINE static std::uint64_t triangle(std::uint64_t rows) { return rows * (rows + 1) / 2; }

    template <class Unit, int>
    static void run(void* argument) {
        using S = Scalar<Unit>;
        const auto [input, output, constants, n, stop] = *static_cast<const Arrays*>(argument);
        const std::byte* a = input;
        std::byte* row = output;
        for (std::size_t i = 0; i < n; row += ++i * Unit::bytes()) {
            const std::byte* other = output;
            for (std::size_t j = 0; j <= i; other += ++j * Unit::bytes(), a += Unit::bytes()) {
                if (j % 64 == 63 && stopped(*stop)) return;
                auto sum = S::load(constants, 0);
                for (std::size_t k = 0; k < j; ++k)
                    sum = S::add(sum, S::mul(S::load(row, k), S::load(other, k)));
                auto rest = S::sub(S::load(a, 0), sum);
                if (j == i)
                    rest = S::sqrt(rest);
                else
                    rest = S::mul(rest, S::div(S::load(constants, 1), S::load(other, j)));
                S::store(row, j, rest);
            }
        }
    }

    static Counts counts(std::uint64_t n) {
        const std::uint64_t products = n * (n * n - 1) / 6, all = triangle(n), below = all - n;
        return {.add = products,
                .sub = all,
                .mul = products + below,
                .div = below,
                .sqrt = n,
                .load = 2 * (products + all + below),
                .store = all};
    }

    static void fill(Problem& p) {
        // So dominant a diagonal keeps the sums small, and with them the errors of half precision.
        const double diagonal = 8 * static_cast<double>(p.n);
        Random random;
        for (std::size_t i = 0; i < p.n && !stopped(p.stop); ++i)
            for (std::size_t j = 0; j <= i; ++j)
                p.input.set(triangle(i) + j, 1.1 * random.next() + (i == j ? diagonal : 0));
    }

    // The factor times its transpose must give the matrix back.
    static std::uint64_t wrong_elements(const Problem& p) {
        const double each_add = 2 * rounding_error(p.shape.arithmetic);  // the kernel's, and this check's
        const double last_steps = 8 * rounding_error(p.shape.precision), floor = tiniest(p.shape.precision);
        Numbers factor(Precision::Double, p.output.size());
        auto* l = reinterpret_cast<double*>(factor.data());
        std::uint64_t wrong = 0;
        for (std::size_t i = 0; i < p.n; ++i) {
            double* row = l + triangle(i);
            for (std::size_t j = 0; j <= i; ++j) {
                if (stopped(p.stop)) return 0;
                row[j] = p.output[triangle(i) + j];
                const double* other = l + triangle(j);
                double sum = 0, size = 0;
                for (std::size_t k = 0; k < j; ++k) {
                    sum += row[k] * other[k];
                    size += std::abs(row[k] * other[k]);
                }
                const double given = p.input[triangle(i) + j], terms = static_cast<double>(j + 1);
                const double allowed =
                    terms * each_add * size + last_steps * (given + size) + (terms + other[j]) * floor;
                wrong += !(std::abs(sum + row[j] * other[j] - given) <= allowed && std::isfinite(row[j]) &&
                           other[j] > 0);
            }
        }
        return wrong;
    }

    static Kernel describe(const Body& body) {
        return textbook_kernel(
            {"cholesky", "Factors a symmetric n × n matrix, row by row.", "n(2n² + 9n + 1) / 6", 4096, counts,
             triangle, triangle, fill, wrong_elements},
            body);
    }
};

}  // namespace floplab::kernels
