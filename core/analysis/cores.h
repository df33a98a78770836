// Whether the cores, and the hosts, that measured an event agree.
#pragma once

#include <optional>
#include <string>

#include "core/analysis/series.h"

namespace floplab {

// Where two series of one kernel differ by more than their offsets; null if nowhere.
const Observation* first_difference(const Series& series, const Series& other, const Tolerance& tolerance);

// Splits the series into camps of places that agree with each other. There is one camp if all do, and any
// two camps have a difference.
std::vector<SeriesList> camps_of(const SeriesList& all, const Tolerance& tolerance);

std::vector<std::uint32_t> places_of(const SeriesList& all);
// "CPU 1", "node7", "CPUs 2-3 of node7". A host is named alone if all its places among `all` are meant.
std::string places_text(const RunIndex& index, const std::vector<std::uint32_t>& places,
                        const std::vector<std::uint32_t>& all);

}  // namespace floplab
