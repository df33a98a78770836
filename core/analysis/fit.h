// An event's weights, fitted from the slopes of its series.
#pragma once

#include <map>

#include "core/analysis/series.h"

namespace floplab {

struct Fitted : Weight {
    double uncertainty = 0;
    bool apart = true;  // the kernels tell its kind from the others

    // Side work that has a probe is reported as it is, whole or not, and is never a fault.
    bool excused = false;

    bool whole() const;
};

// One way to count: instructions or elements, and an FMA once or twice.
struct Style {
    bool elements;
    double fma;

    // The weight that it gives the kind.
    double operator()(const Weight& weight) const;
};

inline constexpr Style kStyles[] = {{false, 2}, {true, 2}, {false, 1}, {true, 1}};

// The counts that a rise may have, given what is not known about the work.
struct Range {
    double low = 0, high = 0;
};

struct Fit {
    std::map<Kind, Fitted> weights;
    Tolerance tolerance;

    // Kinds without a weight count 0. `which` is &Weight::value or &Weight::nominal.
    double predict(const PointWork& work, double Weight::* which) const;
    // Wider than one value for masked lanes, and for moves that no formula lists if the event counts moves.
    Range rise(const Series& series, const Observation& to, double Weight::* which) const;
    // How far the measured rise lies outside that range; 0 if it is within the tolerance.
    double excess(const Series& series, const Observation& to, double Weight::* which) const;
    double largest() const;
    // Whether it counts moves, logic or shuffles, which a compiler adds as it likes.
    bool counts_moves() const { return move_weight > 0; }

    double move_weight = 0;
};

// A kind gets its weight from its probe if it has one, so that every other kernel is a check.
Fit fit_weights(const SeriesList& all, Tolerance tolerance);

// 0, 1 and the lane count, and for a multiply-add twice those.
std::vector<double> usual_weights(Kind kind, double lanes);
// The usual weight, else the whole number, that is within the uncertainty; else the value itself.
double snapped(const Fitted& weight);

// Adds weights for the kinds that ran only mixed with others.
void fit_mixtures(const SeriesList& mixtures, Fit& fit);

}  // namespace floplab
