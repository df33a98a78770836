#include "tests/support/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace floplab::testing {
namespace {

bool missed = false;

void print_line(std::string_view mark, std::string_view what, std::string_view rest) {
    fmt::print("{:<7}{:<72} {}\n", mark, what, rest);
    std::fflush(stdout);
}

void judge(bool met, std::string_view what, double measured, std::string_view bound, double target,
           std::string_view unit) {
    missed |= !met;
    print_line(met ? "ok" : "MISS", what, fmt::format("{:.4g} {} ({} {:g})", measured, unit, bound, target));
}

}  // namespace

void at_most(std::string_view what, double measured, double target, std::string_view unit) {
    judge(measured <= target, what, measured, "at most", target, unit);
}

void at_least(std::string_view what, double measured, double target, std::string_view unit) {
    judge(measured >= target, what, measured, "at least", target, unit);
}

void figure(std::string_view what, double measured, std::string_view unit) {
    print_line("", what, fmt::format("{:.4g} {}", measured, unit));
}

void skipped(std::string_view what, std::string_view reason) { print_line("skip", what, reason); }

int bench_exit_code() { return missed ? 1 : 0; }

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_of(int times, const std::function<double()>& measure) {
    std::vector<double> values(times);
    std::ranges::generate(values, measure);
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace floplab::testing
