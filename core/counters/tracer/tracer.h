// The tracer counts the machine instructions that really ran. It never reads a kernel's formula.
#pragma once

#include <string>

#include "core/counters/source.h"

namespace floplab {

// Why there is no tracer on this machine; empty if there is one.
std::string tracer_unavailable();

// Makes the call on this thread and returns what it executed. Throws CannotCount where that cannot be exact.
Work trace(Call call);

Source& tracer_source();

// What one of the tracer's events reads for this work; none for any other name.
std::optional<std::uint64_t> tracer_count(const std::string& event, const Work& work);

}  // namespace floplab
