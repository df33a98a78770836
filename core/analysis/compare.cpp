#include "core/analysis/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/analysis/compare_finding.h"
#include "core/model/text.h"

namespace floplab {

struct Digest::Findings {
    std::vector<std::pair<std::string_view, std::string>> host;  // the same facts in every digest
    bool imported = false;  // then an empty fact is one that is not known
    std::vector<EventFinding> events;
};

namespace {

// A run is tried against this many sides, so that the time stays linear even if no two runs agree.
constexpr std::size_t kMostSidesTried = 32;
constexpr std::size_t kMostNamesListed = 4;

std::string listed(const std::vector<std::string>& names, std::size_t count) {
    const std::string text = joined(names, ", ");
    return count > names.size() ? fmt::format("{} and {} more", text, count - names.size()) : text;
}

std::string names_text(const Comparison& comparison, const std::vector<std::size_t>& runs) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(runs.size(), kMostNamesListed); ++i)
        names.push_back(comparison.names[runs[i]]);
    return listed(names, runs.size());
}

std::vector<std::pair<std::string_view, std::string>> facts_of(const Run& run) {
    const auto across_hosts = [&](auto fact) {
        std::vector<std::string> values;
        for (const Host& host : run.hosts) values.push_back(std::invoke(fact, host));
        std::ranges::sort(values);
        values.erase(std::unique(values.begin(), values.end()), values.end());
        const auto count = values.size();
        values.resize(std::min(count, kMostNamesListed));
        return listed(values, count);
    };
    const auto number = [](std::uint64_t value) { return value ? std::to_string(value) : std::string(); };
    return {
        {"Host", across_hosts(&Host::name)},
        {"Architecture", across_hosts(&Host::architecture)},
        {"CPU", across_hosts(&Host::cpu)},
        {"Revision", across_hosts(&Host::revision)},
        {"Microcode", across_hosts(&Host::microcode)},
        {"CPUs", across_hosts([&](const Host& host) { return number(host.cpus.size()); })},
        {"SVE bits", across_hosts([&](const Host& host) { return number(host.vector_bits); })},
        {"Last cache, KB",
         across_hosts([&](const Host& host) { return number(host.last_cache_bytes >> 10); })},
        {"Kernel", across_hosts(&Host::kernel)},
        {"PAPI", across_hosts(&Host::papi)},
        {"PMU", across_hosts(&Host::pmu)},
        {"Forced PMU", across_hosts(&Host::forced_pmu)},
        {"Preloaded", across_hosts(&Host::preload)},
        {"Compiler", across_hosts(&Host::compiler)},
        {"FlopLab", across_hosts(&Host::floplab)},
    };
}

void add_if_split(std::vector<Difference>& differences, Difference difference) {
    if (difference.sides.size() < 2) return;
    for (Side& side : difference.sides) std::ranges::sort(side.runs);
    std::ranges::sort(difference.sides, [](const Side& a, const Side& b) {
        return a.runs.size() != b.runs.size() ? a.runs.size() > b.runs.size() : a.runs < b.runs;
    });
    differences.push_back(std::move(difference));
}

std::vector<Difference> host_differences(const std::vector<Digest>& digests) {
    std::vector<Difference> differences;
    const auto& facts = digests.front().findings->host;
    // In a fleet every host has a name of its own, which is no news.
    for (std::size_t fact = digests.size() > kMostNamesListed ? 1 : 0; fact < facts.size(); ++fact) {
        std::map<std::string_view, std::vector<std::size_t>> runs_by_value;
        for (std::size_t run = 0; run < digests.size(); ++run)
            if (const auto& value = digests[run].findings->host[fact].second;
                !value.empty() || !digests[run].findings->imported)
                runs_by_value[value].push_back(run);
        Difference difference{std::string(facts[fact].first)};
        for (auto& [value, runs] : runs_by_value)
            difference.sides.push_back({std::move(runs), std::string(value)});
        add_if_split(differences, std::move(difference));
    }
    return differences;
}

struct Member {
    std::size_t run = 0;
    const EventFinding* finding = nullptr;
};

Difference sides_of(std::vector<Member>& members) {
    // A run that measured little agrees with runs that disagree with each other, so it must not lead a side.
    std::ranges::sort(members, {},
                      [](const Member& m) { return std::pair((~m.finding->reach.kinds).count(), m.run); });
    Difference difference{members.front().finding->name};
    std::vector<const EventFinding*> leaders;
    for (const auto& [run, finding] : members) {
        const auto leader = std::ranges::find_if(
            leaders, [&f = *finding](const EventFinding* other) { return !disagree(*other, f); });
        if (leader != leaders.end()) {
            difference.sides[leader - leaders.begin()].runs.push_back(run);
            continue;
        }
        if (leaders.size() < kMostSidesTried) leaders.push_back(finding);
        std::string verdict(name_of(finding->verdict));
        if (finding->cause != Cause::None) verdict += fmt::format(" ({})", name_of(finding->cause));
        difference.sides.push_back({{run}, verdict, finding->summary});
    }
    return difference;
}

std::vector<std::size_t> odd_ones_out(const Comparison& comparison) {
    std::vector<std::size_t> dissents(comparison.names.size()), odd;
    for (const Difference& difference : comparison.events) {
        std::vector<std::size_t> minority;
        for (auto side = difference.sides.begin() + 1; side != difference.sides.end(); ++side)
            minority.insert(minority.end(), side->runs.begin(), side->runs.end());
        if (minority.size() >= difference.sides.front().runs.size()) continue;
        for (const auto run : minority)
            if (dissents[run]++ == 0) odd.push_back(run);
    }
    std::ranges::sort(odd, [&](std::size_t a, std::size_t b) {
        return std::pair(dissents[b], a) < std::pair(dissents[a], b);
    });
    return odd;
}

}  // namespace

Digest digest_of(std::string name, const Run& run, const Analysis& analysis) {
    auto findings = std::make_shared<Digest::Findings>();
    findings->host = facts_of(run);
    findings->imported = run.plan.kind == PlanKind::Import;
    findings->events.reserve(analysis.judgements.size());
    for (const Judgement& judgement : analysis.judgements)
        if (!judgement.pending) findings->events.push_back(finding_of(run, analysis, judgement));
    return {std::move(name), std::move(findings)};
}

Comparison compare(const std::vector<Digest>& digests) {
    Comparison comparison;
    if (digests.empty()) return comparison;
    std::map<std::pair<std::string_view, std::uint32_t>, std::vector<Member>> members_by_event;
    for (std::size_t run = 0; run < digests.size(); ++run) {
        comparison.names.push_back(digests[run].name);
        for (const EventFinding& finding : digests[run].findings->events)
            members_by_event[{finding.name, finding.core_type}].push_back({run, &finding});
    }
    comparison.hosts = host_differences(digests);
    for (auto& [event, members] : members_by_event) {
        ++(members.size() > 1 ? comparison.shared_events : comparison.unshared_events);
        add_if_split(comparison.events, sides_of(members));
    }
    comparison.odd_ones_out = odd_ones_out(comparison);
    return comparison;
}

std::string comparison_summary(const Comparison& comparison) {
    const auto shared = comparison.shared_events, changed = comparison.events.size();
    const auto events = shared == 1 ? "event" : "events";
    std::string text = shared == 0    ? "The runs have no judged event in common."
                       : changed == 0 ? fmt::format("No difference in {} {}.", shared, events)
                                      : fmt::format("{} of {} {} {}.", changed, shared, events,
                                                    changed == 1 ? "differs" : "differ");
    if (const auto& odd = comparison.odd_ones_out; !odd.empty())
        text += fmt::format(" The odd {} {}.", odd.size() == 1 ? "one out is" : "ones out are",
                            names_text(comparison, odd));
    if (const auto alone = comparison.unshared_events; shared > 0 && alone > 0)
        text += fmt::format(" {} more {} in one run only.", alone, alone == 1 ? "is" : "are");
    return text;
}

Table host_difference_table(const Comparison& comparison) {
    Table table{{{"name", "Fact"}, {"runs", "Runs"}, {"value", "Value"}}};
    for (const Difference& difference : comparison.hosts)
        for (const Side& side : difference.sides)
            table.rows.push_back({difference.name, names_text(comparison, side.runs),
                                  side.value.empty() ? "(none)" : side.value});
    return table;
}

Table event_difference_table(const Comparison& comparison) {
    Table table{{{"name", "Event"}, {"runs", "Runs"}, {"verdict", "Verdict"}, {"summary", "Summary"}}};
    for (const Difference& difference : comparison.events)
        for (const Side& side : difference.sides)
            table.rows.push_back(
                {difference.name, names_text(comparison, side.runs), side.value, side.summary});
    return table;
}

}  // namespace floplab
