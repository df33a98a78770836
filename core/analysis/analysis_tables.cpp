#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "core/analysis/run_index.h"
#include "core/model/text.h"

namespace floplab {
namespace {

Cell text_or_nothing(std::string text) { return text.empty() ? Cell{} : Cell{std::move(text)}; }

// Every table here is built with "cores" as its second column.
Table without_needless_cores(Table table, const Analysis& analysis) {
    if (analysis.core_types.size() > 1) return table;
    table.columns.erase(table.columns.begin() + 1);
    for (auto& row : table.rows) row.erase(row.begin() + 1);
    return table;
}

}  // namespace

std::string kind_key(Kind kind) {
    return fmt::format("{}_{}_{}", name_of(kind.precision), name_of(kind.width), name_of(kind.operation));
}

int rank_of(Verdict verdict) {
    constexpr int kRanks[] = {5, 4, 3, 1, 0, 2};
    return kRanks[static_cast<int>(verdict)];
}

std::vector<std::uint32_t> worst_first(const Analysis& analysis) {
    std::vector<std::uint32_t> order(analysis.judgements.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t index) {
        const Judgement& judgement = analysis.judgements[index];
        // A preset only passes on the fault of a native event.
        return std::tuple(rank_of(judgement.verdict), !judgement.unusual, judgement.name.starts_with("PAPI_"),
                          judgement.also_counts.empty() && !judgement.responds(), index);
    });
    return order;
}

Table verdict_table(const Analysis& analysis) {
    Table table{{{"name", "Event"},
                 {"cores", "Cores"},
                 {"verdict", "Verdict"},
                 {"cause", "Cause"},
                 {"counts", ""},
                 {"summary", "Summary"},
                 {"offset", ""},
                 {"unusual", ""},
                 {"also_counts", ""},
                 {"misses", ""},
                 {"not_tested", ""},
                 {"evidence", ""},
                 {"command", ""}},
                {}};
    for (const std::uint32_t index : worst_first(analysis)) {
        const Judgement& each = analysis.judgements[index];
        const Evidence evidence = each.evidence.value_or(Evidence{});
        table.rows.push_back(
            {each.name, analysis.core_types[each.core_type].label, std::string(name_of(each.verdict)),
             each.cause == Cause::None ? Cell{} : Cell{std::string(name_of(each.cause))},
             text_or_nothing(each.counts), each.summary, each.responds() ? Cell{each.offset} : Cell{},
             text_or_nothing(each.unusual ? "unusual" : ""), text_or_nothing(joined(each.also_counts, "; ")),
             text_or_nothing(joined(each.misses, "; ")), text_or_nothing(joined(each.not_tested, "; ")),
             text_or_nothing(evidence.text), text_or_nothing(evidence.command)});
    }
    return without_needless_cores(std::move(table), analysis);
}

std::vector<Kind> tested_kinds(const Analysis& analysis) {
    std::set<std::tuple<Precision, Width, Operation>> tested;
    for (const Judgement& judgement : analysis.judgements)
        for (const Weight& weight : judgement.weights)
            if (judgement.responds() && is_arithmetic(weight.kind))
                tested.emplace(weight.kind.precision, weight.kind.width, weight.kind.operation);
    std::vector<Kind> kinds;
    for (const auto& [precision, width, operation] : tested) kinds.push_back({operation, precision, width});
    return kinds;
}

Table weight_table(const Analysis& analysis) {
    const std::vector<Kind> kinds = tested_kinds(analysis);
    Table table{{{"name", "Event"}, {"cores", "Cores"}}, {}};
    for (const Kind kind : kinds) table.columns.push_back({kind_key(kind), kind_text(kind)});
    for (const std::uint32_t index : worst_first(analysis)) {
        const Judgement& judgement = analysis.judgements[index];
        if (!judgement.responds()) break;
        auto& row = table.rows.emplace_back();
        row = {judgement.name, analysis.core_types[judgement.core_type].label};
        for (const Kind kind : kinds) {
            const Weight* weight = judgement.weight_of(kind);
            row.push_back(weight ? Cell{weight->value} : Cell{});
        }
    }
    return without_needless_cores(std::move(table), analysis);
}

Table metric_table(const Analysis& analysis) {
    Table table{{{"name", "Metric"},
                 {"cores", "Cores"},
                 {"status", "Status"},
                 {"formula", "Formula"},
                 {"passes", "Passes"},
                 {"error", ""},
                 {"reason", "Notes"}},
                {}};
    for (const Metric& metric : analysis.metrics)
        table.rows.push_back({metric.name, analysis.core_types[metric.core_type].label,
                              std::string(name_of(metric.status)), text_or_nothing(metric.formula),
                              metric.terms.empty() ? Cell{} : Cell{static_cast<std::uint64_t>(metric.passes)},
                              metric.usable() ? Cell{metric.error} : Cell{}, metric.reason});
    return without_needless_cores(std::move(table), analysis);
}

}  // namespace floplab
