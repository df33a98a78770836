#include "core/analysis/spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/analysis/run_index.h"
#include "core/analysis/wording.h"
#include "core/model/text.h"

namespace floplab {
namespace {

template <class Value>
bool allows(const std::vector<Value>& list, Value value) {
    return list.empty() || std::ranges::count(list, value) > 0;
}

bool names(const Rule& rule, Kind kind) {
    const bool named =
        rule.operations.empty() ? is_basic(kind.operation) : allows(rule.operations, kind.operation);
    const bool in_precision = rule.precisions.empty() ? !is_basic(kind.operation) || is_arithmetic(kind)
                                                      : allows(rule.precisions, kind.precision);
    return named && in_precision && allows(rule.widths, kind.width);
}

// None for work that the expectation leaves open.
std::optional<double> expected(const Expectation& expectation, const Weight& weight) {
    for (auto rule = expectation.rules.rbegin(); rule != expectation.rules.rend(); ++rule)
        if (names(*rule, weight.kind))
            return rule->count && rule->per_element ? *rule->count * weight.lanes : rule->count;
    return is_arithmetic(weight.kind) ? std::optional(0.0) : std::nullopt;
}

// Kinds that ran only together can be held only to their sum.
std::string mixed_difference(const Expectation& expectation, const Judgement& judgement) {
    std::map<std::pair<Precision, Width>, std::pair<double, std::vector<Kind>>> gaps;
    for (const Weight& weight : judgement.mixed) {
        if (!is_arithmetic(weight.kind)) continue;
        auto& [gap, kinds] = gaps[{weight.kind.precision, weight.kind.width}];
        // An open kind leaves the whole sum open.
        gap += weight.value - expected(expectation, weight).value_or(NAN);
        kinds.push_back(weight.kind);
    }
    for (const auto& [where, found] : gaps)
        if (std::abs(found.first) > 1e-9)
            return "Counts " + kinds_text(found.second, {}) + " otherwise than expected.";
    return {};
}

// Why the event breaks its expectation; empty if it does not.
std::string breach(const Expectation& expectation, const Judgement& judgement,
                   const std::vector<Weight>& ran) {
    if (judgement.verdict == Verdict::Unavailable || judgement.faulty()) return judgement.summary;
    if (!judgement.responds()) {
        std::vector<Kind> missed, tested;
        for (const Weight& weight : ran) {
            const bool counted = !is_arithmetic(weight.kind) &&
                                 std::ranges::count(judgement.also_counts, side_text(weight.kind));
            if (is_arithmetic(weight.kind)) tested.push_back(weight.kind);
            if (!counted && expected(expectation, weight).value_or(0) > 0) missed.push_back(weight.kind);
        }
        return missed.empty() ? ""
                              : judgement.summary + " It should count " + kinds_text(missed, tested) + ".";
    }
    std::string first;
    std::size_t others = 0;
    for (const Weight& weight : judgement.weights) {
        const std::optional<double> wanted = expected(expectation, weight);
        if (!wanted || std::abs(*wanted - weight.value) < 1e-9 || others++) continue;
        first = fmt::format("Counts {} for a {}, not {}", number_text(weight.value), kind_text(weight.kind),
                            number_text(*wanted));
    }
    if (first.empty()) return mixed_difference(expectation, judgement);
    return first + (others > 1 ? ", and differs on " + counted(others - 1, "more kind") + "." : ".");
}

// Whether every operation ran in each of several precisions and widths, so that the rest can be inferred.
bool is_thorough(const std::vector<Kind>& tested) {
    const std::vector<Block> blocks = blocks_of(tested, tested);
    return hull_of(tested).size() == tested.size() && blocks.size() == 1 && blocks[0].operations.empty() &&
           blocks[0].precisions.empty() && blocks[0].widths.empty();
}

std::vector<Rule> rules_of(const Judgement& judgement) {
    std::vector<Kind> unclear, tested;
    const std::vector<Weight> weights = telling_weights(judgement, unclear);
    for (const Weight& weight : weights) tested.push_back(weight.kind);
    const bool thorough = is_thorough(tested);
    const WeightGroups groups = group_weights(weights);
    std::vector<Rule> rules;
    if (!thorough) rules.push_back({.count = std::nullopt});
    for (const auto& [count, kinds] : groups.kinds) {
        if (thorough && count == 0) continue;
        for (const Block& block : blocks_of(kinds, thorough ? tested : std::vector<Kind>{}))
            rules.push_back(
                {block.operations, block.precisions, block.widths, count, groups.per_element && count != 0});
    }
    return rules;
}

}  // namespace

Spec spec_of(const Analysis& analysis) {
    Spec spec;
    for (const Judgement& judgement : analysis.judgements) {
        if (!judgement.responds() || (!spec.empty() && spec.back().event == judgement.name)) continue;
        if (std::vector<Rule> rules = rules_of(judgement); !rules.empty())
            spec.push_back({judgement.name, std::move(rules)});
    }
    return spec;
}

std::vector<SpecResult> check_spec(const Spec& spec, const Analysis& analysis) {
    std::multimap<std::string, const Judgement*> by_name;
    for (const Judgement& judgement : analysis.judgements)
        by_name.emplace(lower_case(judgement.name), &judgement);
    std::vector<SpecResult> results;
    for (const Expectation& expectation : spec) {
        SpecResult& result =
            results.emplace_back(SpecResult{expectation.event, false, "This run does not have it."});
        const auto [from, to] = by_name.equal_range(lower_case(expectation.event));
        for (auto entry = from; entry != to; ++entry) {
            const Judgement& judgement = *entry->second;
            // One kind of core may lack an event that the other has.
            const auto counted_elsewhere = [](const auto& other) {
                return other.second->verdict != Verdict::Unavailable;
            };
            if (judgement.verdict == Verdict::Unavailable && std::any_of(from, to, counted_elsewhere))
                continue;
            const std::string why = breach(expectation, judgement, analysis.work);
            const std::string& cores = analysis.core_types[judgement.core_type].label;
            result.met = why.empty();
            result.detail =
                result.met ? "As expected, on the work that ran." : (cores.empty() ? "" : cores + ": ") + why;
            if (!result.met) break;
        }
    }
    std::ranges::stable_sort(results, {}, &SpecResult::met);
    return results;
}

Table spec_table(const std::vector<SpecResult>& results) {
    Table table{{{"name", "Event"}, {"result", "Expectation"}, {"detail", "Detail"}}, {}};
    for (const SpecResult& result : results)
        table.rows.push_back({result.event, result.met ? "met" : "broken", result.detail});
    return table;
}

}  // namespace floplab
