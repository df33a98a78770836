// Weights from kernels that run several kinds of instruction at once, such as the textbook ones.
#include <algorithm>
#include <cmath>
#include <numeric>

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

// Fixes the weights that are 0, and solves again for the rest, which that makes far more certain.
void solve_without_zeros(Equations& system, Fit& fit) {
    for (std::size_t before = 0; before != system.unknowns.size();) {
        before = system.unknowns.size();
        for (std::ptrdiff_t i = std::ssize(system.unknowns); i-- > 0;) {
            Fitted unknown = system.unknowns[i];
            if (snapped(unknown) != 0 && unknown.value > 0) continue;
            unknown.value = 0;
            fit.weights.emplace(unknown.kind, unknown);
            system.unknowns.erase(system.unknowns.begin() + i);
            system.columns.erase(system.columns.begin() + i);
        }
        if (!system.unknowns.empty()) solve(system);
    }
    for (Fitted& unknown : system.unknowns) {
        unknown.value = snapped(unknown);
        unknown.apart &= unknown.uncertainty < 0.5;
    }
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
    if (!UsualSearch(system).find(0, system.values)) solve_without_zeros(system, fit);
    for (const Fitted& unknown : system.unknowns) fit.weights.emplace(unknown.kind, unknown);
    settle_constant_kinds(mixtures, fit);
}

}  // namespace floplab
