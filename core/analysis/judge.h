#pragma once

#include "core/analysis/run_index.h"

namespace floplab {

// The verdict on one event on one type of core.
Judgement judge(const RunIndex& index, std::uint32_t event, std::uint32_t core_type);

}  // namespace floplab
