// Weights from kernels that run several kinds of instruction at once, such as the textbook ones.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/analysis/fit.h"
#include "core/analysis/least_squares.h"

namespace floplab {
namespace {

// The other sizes of a series are left as checks.
constexpr std::ptrdiff_t kSizesPerSeries = 24;

// One equation for each rise, divided by its tolerance: a residual within 1 is a match.
struct Equations {
    std::vector<Fitted> unknowns;
    std::vector<Vector> columns;
    Vector values;
};

std::vector<const Observation*> sizes_to_fit(const Series& series) {
    const Observation* first = series.points.data();
    // Where all sizes are large, as many are needed as there are kinds.
    const std::ptrdiff_t count =
        std::min(std::ssize(series.points),
                 std::max(&largest_small(series) - first + 1, std::ssize(series.kernel->kinds) + 1));
    std::vector<const Observation*> chosen;
    for (std::ptrdiff_t i = count - 1; i >= 0; i -= 1 + count / kSizesPerSeries) chosen.push_back(first + i);
    return chosen;
}

Equations equations_of(const SeriesList& mixtures, const Fit& fit) {
    Equations system;
    SeriesList open;
    for (const Series* series : mixtures)
        for (const Amount& amount : series->kernel->kinds) {
            if (fit.weights.contains(amount.kind)) continue;
            if (open.empty() || open.back() != series) open.push_back(series);
            if (std::ranges::find(system.unknowns, amount.kind, &Fitted::kind) == system.unknowns.end())
                system.unknowns.push_back({{.kind = amount.kind, .lanes = amount.lanes}});
        }
    system.columns.resize(system.unknowns.size());
    for (const Series* series : open)
        for (const Observation* to : sizes_to_fit(*series)) {
            double tolerance = fit.tolerance(to->count);
            for (const Observation* end : {to, &series->base})
                for (const Amount& amount : end->work->amounts)
                    if (flops_per_element(amount.kind.operation))
                        tolerance += 2 * amount.instructions * amount.lanes * (1 - amount.active);
            const double known =
                fit.predict(*to->work, &Weight::value) - fit.predict(*series->base.work, &Weight::value);
            system.values.push_back((series->rise(*to) - known) / tolerance);
            for (std::size_t i = 0; i < system.unknowns.size(); ++i) {
                const Kind kind = system.unknowns[i].kind;
                system.columns[i].push_back(
                    (to->work->instructions_of(kind) - series->base.work->instructions_of(kind)) / tolerance);
            }
        }
    return system;
}

void subtract(Vector& values, const Vector& column, double weight) {
    for (std::size_t row = 0; row < values.size(); ++row) values[row] -= weight * column[row];
}

// Tries the usual weights, the most frequent kind first, and turns back once the rest cannot make up the
// difference. This finds them even where the equations are too few, or too alike, to solve for them.
class UsualSearch {
public:
    explicit UsualSearch(Equations& system) : system_(system), order_(system.unknowns.size()) {
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, std::greater{},
                                 [&](std::size_t i) { return std::ranges::max(system.columns[i]); });
        reach_.assign(order_.size() + 1, std::vector<Range>(system.values.size(), {-1, 1}));
        choices_.resize(order_.size());
        for (std::size_t depth = order_.size(); depth-- > 0;) {
            const Fitted& unknown = system.unknowns[order_[depth]];
            Vector& choices = choices_[depth] = usual_weights(unknown.kind, unknown.lanes);
            reach_[depth] = reach_[depth + 1];
            for (std::size_t row = 0; row < system.values.size(); ++row) {
                const double most = choices.back() * system.columns[order_[depth]][row];
                (most < 0 ? reach_[depth][row].low : reach_[depth][row].high) += most;
            }
            std::ranges::stable_sort(choices, {},
                                     [&](double choice) { return std::abs(choice - unknown.value); });
        }
    }

    // Sets the unknowns if it succeeds.
    bool find(std::size_t depth, const Vector& rest) {
        for (std::size_t row = 0; row < rest.size(); ++row)
            if (rest[row] < reach_[depth][row].low || rest[row] > reach_[depth][row].high) return false;
        if (depth == order_.size()) return true;
        if (--budget_ < 0) return false;
        for (const double choice : choices_[depth]) {
            Vector next = rest;
            subtract(next, system_.columns[order_[depth]], choice);
            if (!find(depth + 1, next)) continue;
            system_.unknowns[order_[depth]].value = choice;
            return true;
        }
        return false;
    }

private:
    Equations& system_;
    std::vector<std::size_t> order_;
    std::vector<Vector> choices_;
    std::vector<std::vector<Range>> reach_;  // what the kinds from each depth on can add to each row
    int budget_ = 20'000;
};

void solve(Equations& system) {
    const LeastSquares result = least_squares(system.columns, system.values);
    for (std::size_t i = 0; i < system.unknowns.size(); ++i) {
        system.unknowns[i].value = result.solution[i];
        system.unknowns[i].uncertainty = 2 * result.uncertainty[i];
        system.unknowns[i].apart &= result.determined[i];
    }
}

// The largest residual of the unknowns' values.
double misfit(const Equations& system) {
    Vector rest = system.values;
    for (std::size_t i = 0; i < system.unknowns.size(); ++i)
        subtract(rest, system.columns[i], system.unknowns[i].value);
    return std::abs(std::ranges::max(rest, {}, [](double value) { return std::abs(value); }));
}

// Whole weights that leave nothing over need no more proof.
bool is_exactly_whole(const Equations& system) {
    return misfit(system) < 1e-6 && std::ranges::all_of(system.unknowns, &Fitted::whole);
}

bool round_exactly(Equations& system) {
    Equations rounded = system;
    for (Fitted& unknown : rounded.unknowns) unknown.value = std::abs(std::round(unknown.value));
    if (!is_exactly_whole(rounded) || !std::ranges::all_of(system.unknowns, &Fitted::apart)) return false;
    system = std::move(rounded);
    return true;
}

// One factor on a usual way of counting is the simplest account of a fault, so it comes before free weights.
bool scale_evenly(Equations& system) {
    std::optional<Equations> best;
    double nearest = INFINITY;
    for (const Style style : kStyles) {
        Equations scaled = system;
        Vector sum(system.values.size());
        for (std::size_t i = 0; i < scaled.unknowns.size(); ++i) {
            Fitted& unknown = scaled.unknowns[i];
            unknown.value = is_arithmetic(unknown.kind) ? style(unknown) : 0;
            subtract(sum, system.columns[i], -unknown.value);
        }
        const LeastSquares factor = least_squares({sum}, system.values);
        for (Fitted& unknown : scaled.unknowns) {
            unknown.uncertainty = unknown.value * factor.uncertainty[0];
            unknown.value *= factor.solution[0];
        }
        if (const double distance = std::abs(std::log(factor.solution[0]));
            distance < nearest && misfit(scaled) <= 1) {
            nearest = distance;
            best = std::move(scaled);
        }
    }
    if (best) system = std::move(*best);
    return best.has_value();
}

// Fixes the least weight at 0 while it may be, and solves again for the rest, which grow far more certain.
void remove_zeros(Equations& system, Fit& fit) {
    while (!system.unknowns.empty()) {
        const auto least = std::ranges::min_element(system.unknowns, {}, &Fitted::value);
        if (least->value > 0 && snapped(*least) != 0) return;
        least->value = 0;
        fit.weights.emplace(least->kind, *least);
        system.columns.erase(system.columns.begin() + (least - system.unknowns.begin()));
        system.unknowns.erase(least);
        if (!system.unknowns.empty()) solve(system);
    }
}

// The errors of mixed weights cancel each other, so they are made whole all together or hardly at all.
void snap_together(Equations& system) {
    Equations whole = system;
    for (Fitted& unknown : whole.unknowns) unknown.value = snapped(unknown);
    if (misfit(whole) <= 1) system = whole;
    for (std::size_t i = 0; i < system.unknowns.size(); ++i)
        if (double& value = system.unknowns[i].value; std::abs(value - whole.unknowns[i].value) < 1e-5)
            value = whole.unknowns[i].value;
}

// A kind that runs as often at every size, such as the one root of a norm, has no slope. It takes what the
// smallest point has left over.
void settle_constant_kinds(const SeriesList& mixtures, Fit& fit) {
    for (const Series* series : mixtures)
        for (const Amount& amount : series->base.work->amounts) {
            Fitted& weight = fit.weights.at(amount.kind);
            if (weight.apart || weight.uncertainty > 0) continue;
            const double left =
                series->base.count - series->offset - fit.predict(*series->base.work, &Weight::value);
            const double fitting = weight.value + left / amount.instructions;
            if (std::ranges::binary_search(usual_weights(weight.kind, weight.lanes), fitting))
                weight.value = fitting;
        }
}

}  // namespace

void fit_mixtures(const SeriesList& mixtures, Fit& fit) {
    Equations system = equations_of(mixtures, fit);
    if (system.unknowns.empty()) return;
    solve(system);
    if (!round_exactly(system) && !UsualSearch(system).find(0, system.values) && !scale_evenly(system)) {
        remove_zeros(system, fit);
        if (!scale_evenly(system)) snap_together(system);
    }
    const bool proven = is_exactly_whole(system);
    for (Fitted unknown : system.unknowns) {
        unknown.apart &= proven || unknown.uncertainty < 0.5;
        fit.weights.emplace(unknown.kind, unknown);
    }
    settle_constant_kinds(mixtures, fit);
}

}  // namespace floplab
