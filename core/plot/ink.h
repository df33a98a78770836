// Colours and markers. A style has one of each, so series can be told apart in grey too.
#pragma once

#include <cstdint>
#include <vector>

namespace floplab {

struct Xy {
    double x = 0, y = 0;
};

// From 0 up, the colour of a series' style.
enum class Ink : int { Band = -6, Shade, Grid, Text, Warning, Faint };

// Ink::Faint for kNeutral.
constexpr Ink ink_of(int style) { return static_cast<Ink>(style); }
// 0xAARRGGBB, for light paper or for dark.
std::uint32_t colour_of(Ink ink, bool dark);

// The lines that make a style's marker, around (0, 0). They are hollow, so that coinciding ones all show.
// kNeutral has a level line.
std::vector<std::vector<Xy>> marker_of(int style, double radius);

}  // namespace floplab
