// A table of results, made once and then shown as text, JSON, CSV, HTML or in the window.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace floplab {

// The first alternative is "not measured": empty in text and CSV, null in JSON.
using Cell = std::variant<std::monostate, std::string, std::uint64_t, double>;

struct Column {
    std::string key;    // in JSON and CSV
    std::string title;  // for people; empty if the column is for programs only
};

struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<Cell>> rows;
};

// For people: a fraction has about four significant digits.
std::string cell_text(const Cell& cell);

}  // namespace floplab
