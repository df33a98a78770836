#include "core/foreign/matrix.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "core/model/error.h"

namespace floplab {
namespace {

constexpr std::uint64_t kAlignment = 128;  // a cache line on every architecture here

// Half's exponent and fraction, moved to single's places, are the same number times 2^-112.
struct Half {
    std::uint16_t bits;

    // Rounds toward zero. The value must be in half's range.
    explicit Half(double value)
        : bits(std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(value) * 0x1p-112)) >> 13 |
               (value < 0 ? 0x8000 : 0)) {}
    explicit operator double() const {
        const std::uint32_t magnitude = bits & 0x7fffU;
        if (magnitude > 0x7c00) return std::numeric_limits<double>::quiet_NaN();
        const double size = magnitude == 0x7c00 ? HUGE_VAL : std::bit_cast<float>(magnitude << 13) * 0x1p112;
        return bits & 0x8000 ? -size : size;
    }
};

template <class Use>
void with_entries(Precision precision, void* data, const Use& use) {
    if (precision == Precision::Half) return use(static_cast<Half*>(data));
    if (precision == Precision::Single) return use(static_cast<float*>(data));
    use(static_cast<double*>(data));
}

}  // namespace

std::uint64_t matrix_bytes(Precision precision, std::uint64_t n) {
    return n * n * (precision == Precision::Half ? 2 : precision == Precision::Single ? 4 : 8);
}

Matrix::Matrix(Precision precision, std::uint64_t n)
    : precision_(precision),
      n_(n),
      entries_(std::aligned_alloc(kAlignment, (bytes() / kAlignment + 1) * kAlignment), std::free) {
    if (!entries_) throw Error("there is not enough memory for the matrices");
    erase();
}

Matrix Matrix::random(Precision precision, std::uint64_t n, unsigned seed) {
    Matrix matrix(precision, n);
    std::mt19937_64 bits(seed);
    std::vector<double> column(n);
    for (std::uint64_t j = 0; j < n; ++j) {
        for (std::uint64_t i = 0; i < n; ++i) {
            const double factor = precision == Precision::Half ? 1 : (i + 1.0) / (j + 1.0);
            column[i] = static_cast<double>(bits() >> 11) * 0x1p-53 * factor;
        }
        matrix.write(0, j, column);
    }
    return matrix;
}

void Matrix::erase() {
    with_entries(precision_, data(), [&]<class T>(T* entries) { std::fill_n(entries, n_ * n_, T(kErased)); });
}

void Matrix::read(std::uint64_t i, std::uint64_t j, std::span<double> values) const {
    with_entries(precision_, data(), [&]<class T>(T* entries) {
        const T* first = entries + j * n_ + i;
        std::transform(first, first + values.size(), values.begin(), [](T entry) { return double(entry); });
    });
}

void Matrix::write(std::uint64_t i, std::uint64_t j, std::span<const double> values) {
    with_entries(precision_, data(), [&]<class T>(T* entries) {
        std::ranges::transform(values, entries + j * n_ + i, [](double value) { return T(value); });
    });
}

}  // namespace floplab
