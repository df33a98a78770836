#include "core/analysis/compare_finding.h"

#include <algorithm>
#include <cmath>

namespace floplab {
namespace {

// An interrupt can add a burst to a reading or two of an event that is otherwise silent.
constexpr std::uint64_t kMoreThanStray = 100;
// The smallest error of scale that a verdict names.
constexpr double kSameScale = 1e-3;
// Weights that were fitted only in a mix are less sure.
constexpr double kSameMix = 0.05;

std::size_t bit_of(Kind kind) {
    return (static_cast<std::size_t>(kind.operation) * 6 + static_cast<std::size_t>(kind.precision)) * 6 +
           static_cast<std::size_t>(kind.width);
}

bool apart(double a, double b, double tolerance) {
    return std::abs(a - b) > tolerance * std::max({1.0, std::abs(a), std::abs(b)});
}

template <class Differ>
bool some_shared_kind(const std::vector<Weight>& a, const std::vector<Weight>& b, Differ differ) {
    return std::ranges::any_of(a, [&](const Weight& weight) {
        const auto other = std::ranges::lower_bound(b, weight.kind, {}, &Weight::kind);
        return other != b.end() && other->kind == weight.kind && differ(weight, *other);
    });
}

bool same_work(const EventFinding& a, const EventFinding& b) {
    return a.points_run == b.points_run || (a.scanned && b.scanned);
}

// Whether the silent one ran what makes the other count.
bool went_silent(const EventFinding& silent, const EventFinding& other) {
    if (other.verdict == Verdict::Unrelated) return other.busy && same_work(silent, other);
    return same_work(silent, other) || (other.kinds_run & ~silent.kinds_run).none() ||
           std::ranges::any_of(other.weights, [&](const Weight& weight) {
               return is_basic(weight.kind.operation) && weight.nominal != 0 &&
                      silent.kinds_run[bit_of(weight.kind)];
           });
}

bool weights_differ(const EventFinding& a, const EventFinding& b) {
    const auto differ = [&](const Weight& x, const Weight& y) {
        if (a.cause == Cause::Scale && is_basic(x.kind.operation)) return apart(x.value, y.value, kSameScale);
        return x.nominal != y.nominal && std::abs(x.value - y.value) >= 0.5;
    };
    const auto mixes_differ = [](const Weight& x, const Weight& y) {
        return apart(x.value, y.value, kSameMix);
    };
    return some_shared_kind(a.weights, b.weights, differ) ||
           (a.points_run == b.points_run && some_shared_kind(a.mixed, b.mixed, mixes_differ));
}

}  // namespace

EventFinding finding_of(const Run& run, const Analysis& analysis, const Judgement& judgement) {
    EventFinding finding{.name = judgement.name,
                         .core_type = judgement.core_type,
                         .verdict = judgement.verdict,
                         .cause = judgement.cause,
                         .summary = judgement.summary,
                         .scanned = run.plan.kind == PlanKind::Scan};
    if (analysis.core_types.size() > 1)
        finding.summary = analysis.core_types[judgement.core_type].label + ": " + finding.summary;
    if (judgement.responds()) {
        finding.weights = judgement.weights;
        finding.mixed = judgement.mixed;
        std::ranges::sort(finding.mixed, {}, &Weight::kind);
    }

    std::vector<std::uint32_t> points;
    std::size_t large = 0;
    for (const auto index : run.samples_of(judgement.event)) {
        const Sample& sample = run.samples[index];
        if (!run.count(sample) || analysis.judgement_of(sample) != &judgement) continue;
        points.push_back(run.trial_of(sample).point);
        large += sample.raw >= kMoreThanStray ? 1 : 0;
    }
    finding.busy = large >= 2 && large * 10 >= points.size();

    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    for (const auto index : points) {
        const Point& point = run.points[index];
        finding.points_run += std::hash<std::string>()(point.kernel + '/' + std::to_string(point.n) +
                                                       std::string(name_of(point.precision)));
        if (const Work* work = point.reference())
            for (const Term& term : work->terms())
                if (is_basic(term.operation))
                    finding.kinds_run.set(bit_of({term.operation, term.precision, term.width}));
    }
    return finding;
}

bool disagree(const EventFinding& a, const EventFinding& b) {
    if (a.verdict > b.verdict) return disagree(b, a);
    if (a.verdict != b.verdict) return a.verdict != Verdict::Silent || went_silent(a, b);
    return a.verdict > Verdict::Noisy && (a.cause != b.cause || weights_differ(a, b));
}

}  // namespace floplab
