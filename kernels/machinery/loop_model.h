// A loop's recurrence in plain scalar C++, which shares no instruction with the loop that it checks.
#pragma once

#include <vector>

#include "kernels/machinery/loop.h"

namespace floplab::kernels {

class LoopModel {
public:
    // Sets the registers to the loop's seeded inputs.
    LoopModel(const Recipe& recipe, const Shape& shape);

    // X, Y, Z and the accumulators, lane after lane.
    const std::vector<double>& values() const { return values_; }
    // What a stream's iteration begins with.
    void load_accumulators(const std::byte* from);
    void run(std::uint64_t iterations);

private:
    void set_inputs();
    void iterate(bool in_second);
    double result(const Round& round, const double* r, std::size_t lane) const;

    Recipe recipe_;
    Precision precision_;
    std::size_t lanes_;
    std::vector<double> values_;
};

}  // namespace floplab::kernels
