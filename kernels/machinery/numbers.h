// Numbers of any precision, seen as doubles by the code that builds inputs and checks results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernels/kernel.h"

namespace floplab::kernels {

// The bits after the binary point.
int fraction_bits(Precision precision);
// The largest relative error of one rounding.
double rounding_error(Precision precision);
// The smallest positive number, a denormal one.
double tiniest(Precision precision);
double rounded(double value, Precision precision);

// The same sequence on every machine.
class Random {
public:
    // In [0, 1).
    double next() {
        state_ = state_ * 6364136223846793005u + 1442695040888963407u;
        return static_cast<double>(state_ >> 11) * 0x1p-53;
    }

private:
    std::uint64_t state_ = 0x9e3779b97f4a7c15;
};

double number_at(const std::byte* numbers, std::size_t index, Precision precision);

// An array aligned for any register. It starts untouched, so making a large one takes no time.
class Numbers {
public:
    Numbers(Precision precision, std::size_t count);

    std::size_t size() const { return count_; }
    std::byte* data() const { return bytes_.get(); }
    double operator[](std::size_t index) const { return number_at(data(), index, precision_); }
    // Rounds the value. A NaN is stored with all bits set, as a comparison leaves it.
    void set(std::size_t index, double value);

    // These give up once `stop` is set.
    void fill_with_nans(const StopFlag& stop);
    void copy(const Numbers& other, const StopFlag& stop);
    bool same_bits(const Numbers& other, const StopFlag& stop) const;

private:
    struct Free {
        void operator()(std::byte* bytes) const;
    };
    template <class Visit>
    bool in_pieces(const StopFlag& stop, Visit visit) const;

    Precision precision_;
    std::size_t count_;
    std::unique_ptr<std::byte, Free> bytes_;
};

// "3 of 96 lanes differ", or nothing if none do.
std::string differences(std::uint64_t wrong, std::uint64_t all, std::string_view things);

// first, first + step, ... up to last.
std::vector<std::uint64_t> sizes_from(std::uint64_t first, std::uint64_t last, std::uint64_t step);

}  // namespace floplab::kernels
