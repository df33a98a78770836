#include "kernels/machinery/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>

#include "kernels/machinery/half.h"

namespace floplab::kernels {
namespace {

constexpr std::align_val_t kAlignment{64};

template <class T>
T read(const std::byte* numbers, std::size_t index) {
    T value;
    std::memcpy(&value, numbers + index * sizeof value, sizeof value);
    return value;
}

template <class T>
void write(std::byte* numbers, std::size_t index, T value) {
    std::memcpy(numbers + index * sizeof value, &value, sizeof value);
}

// Rounding to nearest twice can go wrong; rounding to odd first cannot.
std::uint16_t half_of(double value) {
    const auto single = static_cast<float>(value);
    auto bits = std::bit_cast<std::uint32_t>(single);
    if (single != value) bits = (bits - (std::abs(single) > std::abs(value) ? 1 : 0)) | 1;
    return half_of_single_bits(bits);
}

double value_of(std::uint16_t half) { return std::bit_cast<float>(single_bits_of_half(half)); }

}  // namespace

int fraction_bits(Precision precision) {
    return precision == Precision::Half ? 10 : precision == Precision::Single ? 23 : 52;
}

double rounding_error(Precision precision) { return std::ldexp(0.5, -fraction_bits(precision)); }

double tiniest(Precision precision) {
    return precision == Precision::Half ? 0x1p-24 : precision == Precision::Single ? 0x1p-149 : 0x1p-1074;
}

double rounded(double value, Precision precision) {
    if (precision == Precision::Half) return value_of(half_of(value));
    return precision == Precision::Single ? static_cast<float>(value) : value;
}

double number_at(const std::byte* numbers, std::size_t index, Precision precision) {
    if (precision == Precision::Half) return value_of(read<std::uint16_t>(numbers, index));
    return precision == Precision::Single ? read<float>(numbers, index) : read<double>(numbers, index);
}

Numbers::Numbers(Precision precision, std::size_t count)
    : precision_(precision),
      count_(count),
      bytes_(static_cast<std::byte*>(::operator new(count* bytes_of(precision), kAlignment))) {}

void Numbers::Free::operator()(std::byte* bytes) const { ::operator delete(bytes, kAlignment); }

void Numbers::set(std::size_t index, double value) {
    if (std::isnan(value))
        std::memset(data() + index * bytes_of(precision_), 0xff, bytes_of(precision_));
    else if (precision_ == Precision::Half)
        write(data(), index, half_of(value));
    else if (precision_ == Precision::Single)
        write(data(), index, static_cast<float>(value));
    else
        write(data(), index, value);
}

template <class Visit>
bool Numbers::in_pieces(const StopFlag& stop, Visit visit) const {
    constexpr std::size_t kPiece = 1 << 20;
    const std::size_t all = count_ * bytes_of(precision_);
    for (std::size_t at = 0; at < all; at += kPiece)
        if (stopped(stop) || !visit(at, std::min(kPiece, all - at))) return false;
    return true;
}

void Numbers::fill_with_nans(const StopFlag& stop) {
    in_pieces(stop, [&](std::size_t at, std::size_t bytes) { return std::memset(data() + at, 0xff, bytes); });
}

void Numbers::copy(const Numbers& other, const StopFlag& stop) {
    in_pieces(stop, [&](std::size_t at, std::size_t bytes) {
        return std::memcpy(data() + at, other.data() + at, bytes);
    });
}

bool Numbers::same_bits(const Numbers& other, const StopFlag& stop) const {
    return in_pieces(stop, [&](std::size_t at, std::size_t bytes) {
        return std::memcmp(data() + at, other.data() + at, bytes) == 0;
    });
}

std::string differences(std::uint64_t wrong, std::uint64_t all, std::string_view things) {
    if (wrong == 0) return {};
    return std::to_string(wrong) + " of " + std::to_string(all) + " " + std::string(things) +
           (wrong == 1 ? " differs" : " differ");
}

std::vector<std::uint64_t> sizes_from(std::uint64_t first, std::uint64_t last, std::uint64_t step) {
    std::vector<std::uint64_t> sizes;
    for (std::uint64_t n = first; n <= last; n += step) sizes.push_back(n);
    return sizes;
}

}  // namespace floplab::kernels
