// The ways in which an event that responds can be wrong. Each search finds the smallest case.
#pragma once

#include <optional>
#include <string>

#include "core/analysis/fit.h"

namespace floplab {

struct Fault {
    Verdict verdict = Verdict::Miscounts;
    Cause cause = Cause::None;
    std::string summary;
    const Series* series = nullptr;
    const Observation* at = nullptr;
    const Series* contrast = nullptr;  // the same kernel on a CPU that reads otherwise
};

std::optional<Fault> find_noise(const SeriesList& all);
// The first of the causes grows, leak and scale.
std::optional<Fault> find_miscount(const SeriesList& all, const Fit& fit);
// A kernel that whole weights do not predict, for none of those reasons.
std::optional<Fault> find_misfit(const SeriesList& all, const Fit& fit);
bool promises_floating_point(std::string_view preset);
// Compares a PAPI preset with what its name says. If it breaks that, the promise becomes the nominal weights.
std::optional<Fault> find_broken_promise(std::string_view name, const SeriesList& all, Fit& fit);

// The smallest plain measurement that the nominal weights do not predict, with nothing else filled in.
std::optional<Fault> smallest_error(const SeriesList& all, const Fit& fit);
// The largest error of any reading against the nominal weights, as a share of the work.
double largest_error(const SeriesList& all, const Fit& fit);
// "gemm in double"
std::string kernel_text(const Series& series);
// The kinds of arithmetic that have a weight of their own.
std::vector<Kind> arithmetic_kinds(const Fit& fit);

}  // namespace floplab
