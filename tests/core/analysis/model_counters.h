// Made-up counters that the tests of verdicts, metrics and specs share.
#pragma once

#include "tests/core/analysis/model_runs.h"

namespace floplab::testing {

inline const Counter kFlops = counting(flop_weight);

inline Counter only(Operation operation) {
    return counting([=](Kind kind, double lanes) { return kind.operation == operation ? lanes : 0; });
}

inline Counter intel(Precision precision, Width width, double fma = 2) {
    return counting([=](Kind kind, double) {
        if (kind.precision != precision || kind.width != width) return 0.0;
        return kind.operation == Operation::Fma                                  ? fma
               : is_basic(kind.operation) || kind.operation == Operation::MinMax ? 1.0
                                                                                 : 0.0;
    });
}

inline Counter times(double factor, const Counter& counter) {
    return [=](const Occasion& at) { return factor * counter(at); };
}

inline std::map<std::string, Counter> intel_events(const std::vector<Precision>& precisions = {
                                                       Precision::Single, Precision::Double}) {
    std::map<std::string, Counter> events;
    for (const Precision precision : precisions)
        for (const Width width : {Width::Scalar, Width::Bits128, Width::Bits256})
            events[std::string(name_of(precision)) + "_" + std::string(name_of(width))] =
                intel(precision, width);
    return events;
}

inline Metric metric_of(const ModelRun& model, std::string_view name) {
    const Analysis analysis = analyse(model.run);
    return *std::ranges::find(analysis.metrics, name, &Metric::name);
}

}  // namespace floplab::testing
