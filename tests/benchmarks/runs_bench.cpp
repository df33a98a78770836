// Sweeping, opening, exporting and merging runs, and sweeping over ssh, through the command line.
#include <fmt/core.h>

#include "tests/support/figures.h"
#include "tests/support/loopback_ssh.h"

namespace floplab::testing {
namespace {

constexpr double kMegabyte = 1e6;

Outcome must_run(const Arguments& arguments, const Arguments& environment = {}) {
    Outcome outcome = run_cli(arguments, environment);
    if (outcome.exit_code != 0) throw std::runtime_error(outcome.err);
    return outcome;
}

Outcome best_of_three(const Arguments& arguments, const Arguments& environment = {}) {
    Outcome best = must_run(arguments, environment);
    for (int again = 0; again < 2; ++again)
        if (Outcome next = must_run(arguments, environment); next.seconds < best.seconds)
            best = std::move(next);
    return best;
}

void large_runs(const Scratch& scratch) {
    const auto sweep = [&](int sizes, int repeats) {
        const std::string file = scratch / fmt::format("{}x{}", sizes, repeats);
        must_run({"run", "--source", "tracer", "-e", "tracer::FLOPS,tracer::ADD,tracer::MUL,tracer::DIV",
                  "-k", "normalize", "-p", "single,double", "--sizes", fmt::format("1:{}", sizes),
                  "--repeats", std::to_string(repeats), "-o", file});
        return file;
    };
    const std::string tenth = sweep(2500, 5), million = sweep(25000, 5);
    const std::pair<const char*, Arguments> commands[] = {
        {"Open and judge", {"report"}},
        {"Open and export as CSV", {"export", "--format", "csv", "--force", "-o", scratch / "csv"}},
        {"Merge", {"merge", "--force", "-o", scratch / "merged"}}};
    for (const auto& [what, command] : commands) {
        const auto on = [&, &words = command](const std::string& file) {
            Arguments arguments = words;
            arguments.push_back(file);
            return best_of_three(arguments);
        };
        const Outcome small = on(tenth), large = on(million);
        at_most(fmt::format("{} a million samples", what), large.seconds, 2, "s");
        at_most("  its memory", static_cast<double>(large.peak_bytes) / kMegabyte, 500, "MB");
        at_most("  its time over that of a tenth of the samples", large.seconds / small.seconds, 12, "x");
        at_most("  its memory over that of a tenth",
                static_cast<double>(large.peak_bytes) / static_cast<double>(small.peak_bytes), 12, "x");
    }
}

void remote_sweep(const Scratch& scratch) {
    constexpr std::string_view kWhat = "Remote sweep over loopback, less connecting, over the local time";
    if (const auto reason = LoopbackSsh::missing(); !reason.empty()) return skipped(kWhat, reason);
    const LoopbackSsh ssh;
    const auto seconds = [&](const char* sizes, bool remote) {
        Arguments arguments{"run", "--source", "tracer", "--sizes",
                            sizes, "--force",  "-o",     scratch / "remote"};
        if (remote) arguments.insert(arguments.end(), {"--remote", "board", "--remote-program", cli_path()});
        return best_of_three(arguments, {ssh.path_setting()}).seconds;
    };
    const double connecting = seconds("0", true) - seconds("0", false);
    figure("Connecting", connecting, "s");
    at_most(kWhat, (seconds("0:130", true) - connecting) / seconds("0:130", false), 1.1, "x");
}

}  // namespace
}  // namespace floplab::testing

int main() {
    using namespace floplab::testing;
    const Scratch scratch;
    figure("Default sweep with the tracer, start to exit",
           best_of_three({"run", "--source", "tracer", "--force", "-o", scratch / "default"}).seconds, "s");
    large_runs(scratch);
    remote_sweep(scratch);
    return bench_exit_code();
}
