// Where the window files a run.
#pragma once

#include <QString>

#include "core/model/plan.h"

namespace floplab {

// The window's pages, in order.
enum class Home : std::uint8_t { Counters, Functions, RealCode, Peak, Gemm, Compare, Checkup };

// The page that shows a run of this plan best.
Home home_of(const Plan& plan);
// What a run of this plan is called until it is saved, such as "Scan".
QString title_of(const Plan& plan);

}  // namespace floplab
