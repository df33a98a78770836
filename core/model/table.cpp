#include "core/model/table.h"

#include <fmt/core.h>

#include <cmath>

namespace floplab {

std::string cell_text(const Cell& cell) {
    if (const auto* text = std::get_if<std::string>(&cell)) return *text;
    if (const auto* count = std::get_if<std::uint64_t>(&cell)) return std::to_string(*count);
    const auto* number = std::get_if<double>(&cell);
    if (!number) return {};
    const double size = std::abs(*number);
    if (size >= 1000 && size < 1e15) return fmt::format("{:.0f}", *number);
    // A ratio that is nearly 1 must not be shown as 1.
    const std::string rounded = fmt::format("{:.4g}", *number);
    return rounded == "1" && *number != 1 ? fmt::format("{:.9g}", *number) : rounded;
}

}  // namespace floplab
