#pragma once

#include "core/analysis/run_index.h"

namespace floplab {

// The verdict on one event on one type of core.
Judgement judge(const RunIndex& index, std::uint32_t event, std::uint32_t core_type);

// For each event, whether it counted something and is anything but plainly exact.
std::vector<bool> events_in_doubt(const RunIndex& index);

// The sample that strays farthest from its repeats, if by more than rounding. Only a large count on the same
// core can tell whether that is jitter, which stays as it is, or noise, which grows.
std::optional<std::uint32_t> widest_jitter(const RunIndex& index, const Judgement& judgement);

}  // namespace floplab
