// Limits on input, all well above real use. Past one, the input is refused at once.
#pragma once

#include <cstddef>

namespace floplab {

inline constexpr std::size_t kLargestRunFile = std::size_t{8} << 30;
inline constexpr std::size_t kLongestLine = std::size_t{64} << 20;
inline constexpr std::size_t kDeepestNesting = 16;
inline constexpr std::size_t kMostEvents = 200'000;
inline constexpr std::size_t kMostSamples = 100'000'000;
inline constexpr int kMostRepeats = 100'000;

}  // namespace floplab
