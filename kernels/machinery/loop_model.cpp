#include "kernels/machinery/loop_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "kernels/machinery/numbers.h"

namespace floplab::kernels {
namespace {

constexpr std::size_t kOperands = 3;
constexpr std::uint64_t kLongestApproach = 16;  // pairs of iterations

std::uint32_t single_bits(double value) { return std::bit_cast<std::uint32_t>(static_cast<float>(value)); }
double single_of(std::uint32_t bits) { return std::bit_cast<float>(bits); }

double bfloat_pair(double high, double low) { return single_of(single_bits(high) | single_bits(low) >> 16); }

double bfloat_dot(double x, double y) {
    const std::uint32_t a = single_bits(x), b = single_bits(y);
    return single_of(a & 0xffff0000) * single_of(b & 0xffff0000) + single_of(a << 16) * single_of(b << 16);
}

}  // namespace

LoopModel::LoopModel(const Recipe& recipe, const Shape& shape)
    : recipe_(recipe),
      precision_(shape.precision),
      lanes_(shape.bytes / bytes_of(shape.precision)),
      values_((kOperands + recipe.accumulators(shape)) * lanes_) {
    set_inputs();
}

// Y is a multiple of 1/4, and an accumulator an odd multiple of a step that leaves three bits spare. Every
// sum below 16 is then exact, and none is 0.
void LoopModel::set_inputs() {
    Random random;
    double *x = values_.data(), *y = x + lanes_, *z = y + lanes_;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
        y[lane] = 1.25 + static_cast<double>((lane + 1) % 3) / 4;
        x[lane] = -y[lane];
        z[lane] = 1;
        switch (recipe_.inputs) {
        case Inputs::Opposites:
        case Inputs::Hundreds: break;
        case Inputs::Signs: x[lane] = -1; break;
        case Inputs::Scales:
        case Inputs::Denormals:
            x[lane] = -2;
            y[lane] = -0.5;
            break;
        case Inputs::ZeroSums: x[lane] = lane % 2 ? y[lane - 1] : x[lane]; break;
        case Inputs::SignBits: x[lane] = lane % 2 ? 0.0 : -0.0; break;
        case Inputs::BFloatPairs:
            x[lane] = bfloat_pair(-y[lane], -0.5);
            y[lane] = bfloat_pair(y[lane], 0.5);
            break;
        }
    }
    const double step = std::ldexp(1, 3 - fraction_bits(precision_));
    for (std::size_t i = kOperands * lanes_; i < values_.size(); ++i) {
        values_[i] = 1 + (2 * std::floor(random.next() / step / 2) + 1) * step;
        if (recipe_.inputs == Inputs::Hundreds) values_[i] *= 128;
        if (recipe_.inputs == Inputs::Denormals) values_[i] = values_[i] / step * tiniest(precision_);
    }
}

void LoopModel::load_accumulators(const std::byte* from) {
    for (std::size_t i = kOperands * lanes_; i < values_.size(); ++i)
        values_[i] = number_at(from, i - kOperands * lanes_, precision_);
}

double LoopModel::result(const Round& round, const double* r, std::size_t lane) const {
    const auto lanes_of = [&](Operand operand) {
        return operand == Operand::Accumulator ? r : &values_[static_cast<std::size_t>(operand) * lanes_];
    };
    const double* xs = lanes_of(round.x);
    const double value = r[lane], x = xs[lane], y = lanes_of(round.y)[lane];
    switch (round.step) {
    case Step::Add: return value + x;
    case Step::Sub: return value - x;
    case Step::Mul: return value * x;
    case Step::Div: return value / x;
    case Step::Sqrt: return std::sqrt(x);
    case Step::Fma: return value + x * y;  // the product is exact
    case Step::Twice: return x + x;
    case Step::MaskedAdd: return lane < lanes_ * recipe_.active_halves / 2 ? value + x : value;
    case Step::Min: return std::min(value, x);
    case Step::Max: return std::max(value, x);
    case Step::Compare: return value < x ? NAN : 0;
    case Step::Convert: return std::trunc(value);
    case Step::Reciprocal: return 1 / x;
    case Step::ReciprocalRoot: return 1 / std::sqrt(x);
    case Step::HorizontalAdd: {
        const std::size_t group = 16 / bytes_of(precision_), place = lane % group;
        const double* pair = (place < group / 2 ? r : xs) + (lane - place) + 2 * place % group;
        return pair[0] + pair[1];
    }
    case Step::Dot: return value + bfloat_dot(x, y);
    case Step::Move: return x;
    case Step::Xor: return std::signbit(x) ? -value : value;
    case Step::Interleave: return lane % 2 ? xs[lane - 1] : value;
    }
    return NAN;
}

void LoopModel::iterate(bool in_second) {
    std::vector<double> results(lanes_);
    for (int index = 0; index < recipe_.rounds; ++index) {
        const Round round = recipe_.round(in_second, index);
        for (std::size_t at = kOperands * lanes_; at < values_.size(); at += lanes_) {
            for (std::size_t lane = 0; lane < lanes_; ++lane)
                results[lane] = rounded(result(round, &values_[at], lane), precision_);
            std::ranges::copy(results, &values_[at]);
        }
    }
    if (!recipe_.add_beside) return;
    for (std::size_t lane = 0; lane < lanes_; ++lane)
        values_[2 * lanes_ + lane] = result({Step::Twice}, values_.data(), lane);
}

void LoopModel::run(std::uint64_t iterations) {
    for (std::uint64_t pairs = 0; pairs < iterations / 2; ++pairs) {
        if (pairs == kLongestApproach) throw std::logic_error("the loop's values do not repeat");
        const std::vector<double> before = values_;
        iterate(false);
        iterate(true);
        if (std::memcmp(before.data(), values_.data(), before.size() * sizeof(double)) == 0) break;
    }
    if (iterations % 2) iterate(false);
}

}  // namespace floplab::kernels
