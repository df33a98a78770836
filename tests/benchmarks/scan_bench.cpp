// A scan beside CAT, a campaign of faults on the emulated PMU, and the time that the analysis takes.
// SCAN_CAMPAIGN=N sets the number of faulty scans on each CPU.
#include <cstdlib>

#include "tests/core/analysis/fault_campaign.h"
#include "tests/core/analysis/model_runs.h"
#include "tests/support/figures.h"

namespace floplab::testing {
namespace {

constexpr int kHealthyScans = 20;

void report_mistakes(const std::string& what, const std::vector<std::string>& mistakes) {
    for (const std::string& mistake : mistakes) fmt::print("  {}\n", mistake);
    at_most(what, static_cast<double>(mistakes.size()), 0, "mistakes");
}

void beside_cat(const std::string& cpu) {
    const Scratch scratch;
    Outcome scan;
    const double seconds = median_of(3, [&] {
        scan = run_cli_on_rig(cpu, {"scan", "--force", "-o", scratch / "scan.floplab"});
        if (scan.exit_code != 0) throw std::runtime_error(scan.err);
        return scan.seconds;
    });
    figure(cpu + ": a whole scan with verdicts", seconds, "s");
    at_most(cpu + ": its memory, the streams' array included", static_cast<double>(scan.peak_bytes) / 1e6,
            300, "MB");
    const floplab::Run run = read_run(scratch / "scan.floplab");
    figure(cpu + ": analysing it", 1e3 * median_of(9, [&] { return seconds_of([&] { analyse(run); }); }),
           "ms");

    const std::string what = cpu + ": a scan's speed beside cat_collect -k 1 -flops -vec";
    const char* cat = std::getenv("CAT_COLLECT");
    if (!cat) return skipped(what, "CAT_COLLECT does not name a cat_collect of PAPI 7.2 or later");
    std::filesystem::create_directory(scratch / "cat");
    Arguments command = rig_prefix(cpu);
    command.insert(command.end(), {cat, "-k", "1", "-flops", "-vec", "-out", scratch / "cat"});
    const Outcome peer = run_program(command);
    if (peer.exit_code != 0) return skipped(what, fmt::format("cat_collect ended with {}", peer.exit_code));
    at_least(what, peer.seconds / seconds, 3, "times");
}

void campaign(const std::string& cpu, int scans) {
    const Scratch scratch;
    std::vector<std::string> mistakes;
    Scanned healthy;
    for (int i = 0; i < kHealthyScans; ++i) {
        healthy = scan_on_rig(cpu, scratch / "healthy.floplab");
        std::ranges::move(mistakes_in_healthy(cpu, healthy), back_inserter(mistakes));
    }
    report_mistakes(fmt::format("{}: {} healthy scans", cpu, kHealthyScans), mistakes);

    mistakes.clear();
    const Arguments settings[] = {{}, {"RIG_BUSY=1"}, {"RIG_COUNTERS=2"}};
    const int faults = cpu == "skx" ? 5 : 13;
    for (int i = 0; i < scans; ++i)
        std::ranges::move(mistakes_with_faults(cpu, healthy, 100 + i, i * faults, faults, settings[i % 3]),
                          back_inserter(mistakes));
    report_mistakes(fmt::format("{}: {} scans with {} random faults each", cpu, scans, faults), mistakes);
}

void raw_scan() {
    const Scratch scratch;
    Scanned scan;
    const double seconds =
        seconds_of([&] { scan = scan_on_rig("skx", scratch / "raw.floplab", {}, {"--source", "raw"}); });
    const Metric& found = *std::ranges::find(scan.analysis.metrics, "dp_flops", &Metric::name);
    if (found.status != MetricStatus::Exact || !found.formula.starts_with("r01c7 + 2*r04c7 + 4*r10c7"))
        throw std::runtime_error("dp_flops is " + found.formula);
    at_most("skx: scan --source raw, to the exact dp_flops", seconds, 60, "s");
}

double seconds_to_analyse(int events) {
    std::map<std::string, Counter> counters;
    for (int i = 0; i < events; ++i)
        counters[fmt::format("E{}", i)] = [i](const Occasion& at) {
            return (1 + i % 2 / 50.0) * static_cast<double>(at.work.flops());
        };
    ModelRun model(counters);
    model.repeats = 6;
    model.sweep({"normalize", "cholesky", "gemm"}, 277);
    return median_of(3, [&] { return seconds_of([&] { analyse(model.run); }); });
}

}  // namespace
}  // namespace floplab::testing

int main() {
    using namespace floplab::testing;
    const double usual = seconds_to_analyse(10), large = seconds_to_analyse(100);
    at_most("analysing a million samples", large, 1, "s");
    at_most("that beside a tenth of them", large / usual, 12, "times");
    if (const std::string why = rig_missing(); !why.empty()) {
        skipped("scans", why);
        return bench_exit_code();
    }
    const char* scans = std::getenv("SCAN_CAMPAIGN");
    for (const char* cpu : {"zen4", "skx"}) beside_cat(cpu);
    raw_scan();
    for (const char* cpu : {"zen4", "skx"}) campaign(cpu, scans ? std::atoi(scans) : 6);
    return bench_exit_code();
}
