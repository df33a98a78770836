// The array that streams read. All threads share it, and it is filled only as far as they have reached.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernels/kernel.h"

namespace floplab {

// Four times the last cache level, and at least 128 MB. A longer stream starts over at about this point.
std::uint64_t largest_working_set();

// Its first `bytes` are positive, normal numbers, whether read as halves, singles or doubles.
std::shared_ptr<const std::byte> stream_memory(std::uint64_t bytes, const StopFlag& stop);

// Gives the array back to the system, once no workload uses it.
void release_stream_memory();

}  // namespace floplab
