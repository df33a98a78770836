#include "core/foreign/product_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace floplab {
namespace {

using Vector = std::vector<double>;

// Up to this size every entry is computed again; above it, so many columns, and a sum over every row.
constexpr std::uint64_t kWhollyChecked = 128;
constexpr std::uint64_t kCheckedColumns = 8;
constexpr double kSmallestHalf = 0x1p-14;

// Half-precision terms below the smallest normal number may be lost whole.
double underflow_of(const Matrix& matrix) {
    return matrix.precision() == Precision::Half ? static_cast<double>(matrix.n()) * kSmallestHalf : 0;
}

// False for a NaN.
bool within(double value, double right, double allowed) { return std::abs(value - right) <= allowed; }

Vector column_of(const Matrix& matrix, std::uint64_t j) {
    Vector column(matrix.n());
    matrix.read(0, j, column);
    return column;
}

// The matrix times each of the vectors, in one pass over it.
std::vector<Vector> times(const Matrix& matrix, const std::vector<Vector>& vectors) {
    const std::uint64_t n = matrix.n();
    std::vector<Vector> products(vectors.size(), Vector(n));
    for (std::uint64_t j = 0; j < n; ++j) {
        const Vector column = column_of(matrix, j);
        for (std::size_t v = 0; v < vectors.size(); ++v) {
            const double factor = vectors[v][j];
            double* product = products[v].data();
            for (std::uint64_t i = 0; i < n; ++i) product[i] += column[i] * factor;
        }
    }
    return products;
}

// Random, so that errors do not cancel; and such that every column of the product weighs about the same.
Vector row_weights(const Matrix& product) {
    std::minstd_rand random;
    Vector weights(product.n());
    for (std::uint64_t j = 0; j < weights.size(); ++j)
        weights[j] = std::uniform_real_distribution(0.5, 1.0)(random) *
                     (product.precision() == Precision::Half ? 1 : j + 1.0);
    return weights;
}

}  // namespace

double product_tolerance(Precision precision, std::uint64_t n, bool tf32) {
    // Each of n + 2 roundings, in whichever order and direction, costs at most one unit in the last place.
    const double roundings = static_cast<double>(n) + 2;
    const double our_own = 2 * roundings * 0x1p-52;
    if (precision == Precision::Double) return roundings * 0x1p-52 + our_own;
    if (precision == Precision::Single) return roundings * 0x1p-23 + our_own + (tf32 ? 2 * 0x1p-10 : 0);
    // In half that bound would soon admit anything, so this one counts on errors that partly cancel.
    return std::min(std::min(roundings, 4 * std::sqrt(roundings)) * 0x1p-10, 0.25);
}

std::string check_product(const Matrix& left, const Matrix& right, const Matrix& product, double tolerance) {
    const std::uint64_t n = product.n(), columns = n <= kWhollyChecked ? n : kCheckedColumns;
    const auto place_of = [&](std::uint64_t k) { return k == 0 ? 0 : k * (n - 1) / (columns - 1); };
    const Vector weights = row_weights(product);

    std::vector<Vector> factors = times(right, {weights});
    for (std::uint64_t k = 0; k < columns; ++k) factors.push_back(column_of(right, place_of(k)));
    const std::vector<Vector> ours = times(left, factors);

    const double underflow = underflow_of(product);
    for (std::uint64_t k = 0; k < columns; ++k) {
        const Vector theirs = column_of(product, place_of(k));
        for (std::uint64_t i = 0; i < n; ++i) {
            const double entry = ours[k + 1][i];
            if (within(theirs[i], entry, tolerance * entry + underflow)) continue;
            if (theirs[i] == Matrix::kErased)
                return fmt::format("C({}, {}) was not computed", i, place_of(k));
            return fmt::format("C({}, {}) is {} and should be {}", i, place_of(k), theirs[i], entry);
        }
    }
    const Vector sums = times(product, {weights}).front();
    for (std::uint64_t i = 0; i < n; ++i)
        if (!within(sums[i], ours[0][i], tolerance * ours[0][i] + underflow * static_cast<double>(n)))
            return fmt::format("row {} of C has the weighted sum {} and should have {}", i, sums[i],
                               ours[0][i]);
    return {};
}

Asymmetry compare_transposed(const Matrix& c, const Matrix& d, double tolerance) {
    constexpr std::uint64_t kTile = 64;
    const std::uint64_t n = c.n();
    const double underflow = underflow_of(c);
    Asymmetry found;
    Vector of_c(kTile * kTile), of_d(kTile);
    for (std::uint64_t top = 0; top < n; top += kTile) {
        for (std::uint64_t side = 0; side < n; side += kTile) {
            const std::uint64_t rows = std::min(kTile, n - top), columns = std::min(kTile, n - side);
            for (std::uint64_t j = 0; j < columns; ++j) c.read(top, side + j, {&of_c[j * kTile], rows});
            for (std::uint64_t i = 0; i < rows; ++i) {
                d.read(side, top + i, {of_d.data(), columns});
                for (std::uint64_t j = 0; j < columns; ++j) {
                    const double entry = of_c[j * kTile + i];
                    found.sum += std::abs(of_d[j] - entry);
                    if (within(of_d[j], entry, 2 * (tolerance * entry + underflow)) && std::isfinite(entry))
                        continue;
                    if (found.wrong.empty())
                        found.wrong = fmt::format("D({0}, {1}) is {2}, but C({1}, {0}) is {3}", side + j,
                                                  top + i, of_d[j], entry);
                }
            }
        }
    }
    return found;
}

}  // namespace floplab
