// The parent's side of an errand. Whatever the child does becomes results or reasons; only what a callback
// throws gets through. Once `stop` is set the child is killed, and these return at once.
#pragma once

#include "core/foreign/errand.h"
#include "core/model/survey.h"

namespace floplab {

using FailSizes = std::function<void(const std::vector<std::uint64_t>& sizes, const std::string& reason)>;

// For each size of the plan, in order, either `sink` gets a Start and a result, or the size is failed. After
// a failure a new child goes on with the next size.
void supervise_sizes(Errand errand, const Sink& sink, const FailSizes& fail, const StopFlag& stop);

struct Inquiry {
    BackendList answer;
    std::string failure;  // why there is no answer
};

// For the roles Describe and Devices.
Inquiry inquire(const Errand& errand, const StopFlag& stop);

}  // namespace floplab
