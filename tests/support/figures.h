// The lines that `./dev bench` prints: each a measured figure beside its target.
#pragma once

#include <functional>
#include <string_view>

namespace floplab::testing {

void at_most(std::string_view what, double measured, double target, std::string_view unit);
void at_least(std::string_view what, double measured, double target, std::string_view unit);
// A figure that has no target.
void figure(std::string_view what, double measured, std::string_view unit);
void skipped(std::string_view what, std::string_view reason);
// For main to return: 1 if a target was missed.
int bench_exit_code();

double seconds_of(const std::function<void()>& work);
double median_of(int times, const std::function<double()>& measure);

}  // namespace floplab::testing
