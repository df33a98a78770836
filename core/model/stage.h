// The stages that batches belong to. A sweep's own have none, and a scan's are named after its steps.
#pragma once

#include <algorithm>
#include <string_view>

#include "core/model/run.h"

namespace floplab {

// The probes and controls that a sweep adds for an event that its own kernels leave in doubt. They serve the
// verdict only: Run::samples_of, and with it the plots, and the CSV leave them out.
inline constexpr std::string_view kRecheckStage = "recheck";

inline bool is_recheck(const Trial& trial) { return trial.stage == kRecheckStage; }

inline bool holds_a_scan(const Run& run) {
    return std::ranges::any_of(run.trials,
                               [](const Trial& trial) { return !trial.stage.empty() && !is_recheck(trial); });
}

}  // namespace floplab
