// Finding things in a drawing, for the pointer and the arrow keys. Each returns null if there is none.
#pragma once

#include "core/plot/drawing.h"

namespace floplab {

std::optional<std::size_t> panel_at(const Drawing& drawing, Xy point);
const LegendPlace* legend_at(const Drawing& drawing, Xy point);
// The nearest in the panel that holds the point.
const Spot* spot_near(const Drawing& drawing, Xy point);
// The next one in a direction, which is one step along one axis.
const Spot* spot_beyond(const Drawing& drawing, Xy point, Xy direction);

// Where the spot is, and the value there of its own series and of the others in its panel.
std::vector<std::string> values_at(const Figure& figure, const Drawing& drawing, const Spot& spot);

}  // namespace floplab
