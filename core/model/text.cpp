#include "core/model/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <numeric>

namespace floplab {
namespace {

constexpr std::size_t kLongestCompared = 200;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    const auto first = text.find_first_not_of(kSpace);
    if (first == text.npos) return {};
    return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    for (std::size_t from = 0; from < text.size();) {
        const std::size_t to = std::min(text.find_first_of(separators, from), text.size());
        if (const auto piece = trimmed(text.substr(from, to - from)); !piece.empty())
            pieces.emplace_back(piece);
        from = to + 1;
    }
    return pieces;
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
    std::string text;
    for (const std::string& word : words) {
        if (&word != words.data()) text += separator;
        text += word;
    }
    return text;
}

bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[") != pattern.npos; }

bool matches(const std::string& pattern, const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

std::string suggestion(std::string_view misspelt, const std::vector<std::string>& names) {
    const std::string typed = lower_case(misspelt.substr(0, kLongestCompared));
    const std::string* nearest = nullptr;
    std::pair<bool, std::size_t> least;
    for (const std::string& name : names) {
        const std::string candidate = lower_case(name);
        const std::size_t distance = edit_distance(typed, candidate);
        // A slip of the finger, or a name of which only a part was typed, comes before all else.
        const std::pair rank(distance > 2 && candidate.find(typed) == candidate.npos, distance);
        if (nearest && rank >= least) continue;
        nearest = &name;
        least = rank;
    }
    return nearest ? " Did you mean " + *nearest + "?" : "";
}

std::string shell_quoted(std::string_view word) {
    constexpr std::string_view kSafe =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (!word.empty() && word.find_first_not_of(kSafe) == word.npos) return std::string(word);
    std::string quoted = "'";
    for (const char letter : word) {
        if (letter == '\'') quoted += "'\\'";
        quoted += letter;
    }
    return quoted + "'";
}

std::string printable(std::string_view text) {
    std::string shown(text);
    for (char& letter : shown)
        if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7f') letter = ' ';
    return shown;
}

}  // namespace floplab
