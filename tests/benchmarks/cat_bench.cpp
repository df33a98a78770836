// floplab-cli cat beside CAT's own cat_collect on the emulated PMU, and importing what they write.
#include <fmt/core.h>

#include <cstdlib>

#include "tests/support/figures.h"
#include "tests/support/programs.h"

using namespace floplab::testing;

namespace {

void beside_cat(const std::string& cat_collect, const std::string& cpu, const std::string& exact_event) {
    const Scratch theirs, ours;
    Arguments command = rig_prefix(cpu);
    command.insert(command.end(), {cat_collect, "-k", "1", "-flops", "-vec", "-out", theirs / ""});
    const Outcome baseline = run_program(command);
    if (baseline.exit_code != 0) return skipped("cat on " + cpu, "cat_collect failed: " + baseline.err);

    const double seconds = median_of(3, [&] {
        const Scratch fresh;
        return run_cli_on_rig(cpu, {"cat", "-k", "1", "-flops", "-vec", "-out", fresh / ""}).seconds;
    });
    run_cli_on_rig(cpu, {"cat", "-k", "1", "-flops", "-vec", "-out", ours / ""});
    double wrong_files = 0;
    for (const auto& file : std::filesystem::directory_iterator(theirs / "")) {
        const auto twin = ours / file.path().filename();
        wrong_files +=
            !std::filesystem::exists(twin) ||
            (file.path().stem().string().starts_with(exact_event) && contents_of(twin) != contents_of(file));
    }
    figure(fmt::format("cat_collect -k 1 -flops -vec on {}", cpu), baseline.seconds, "s");
    at_least(fmt::format("cat on {}, beside cat_collect", cpu), baseline.seconds / seconds, 10,
             "times as fast");
    at_most(fmt::format("cat on {}: files missing, or unequal for an exact event", cpu), wrong_files, 0,
            "files");
    figure(fmt::format("import of CAT's folder from {}", cpu),
           run_cli({"import", theirs / "", "-o", ours / "cat.floplab"}).seconds, "s");
}

Outcome import_table(int rows) {
    const Scratch scratch;
    std::string text = "event,n,count\n";
    for (int row = 0; row < rows; ++row)
        text += fmt::format("EVENT_{},{},{}\n", row / 1000, row % 200, 3 * (row % 200) + 1);
    Outcome outcome = run_cli({"import", scratch.write("t.csv", text), "-k", "normalize", "-p", "double",
                               "-o", scratch / "t.floplab"});
    if (outcome.exit_code != 0) throw std::runtime_error(outcome.err);
    return outcome;
}

}  // namespace

int main() {
    const Outcome usual = import_table(100'000), large = import_table(1'000'000);
    figure("import of a table of a million rows", large.seconds, "s");
    at_most("import of ten times the rows: time", large.seconds / usual.seconds, 12, "times");

    const char* cat_collect = std::getenv("CAT_COLLECT");
    if (const auto reason = cat_collect ? rig_missing() : "CAT_COLLECT is not set"; !reason.empty()) {
        skipped("cat beside cat_collect", reason);
    } else {
        beside_cat(cat_collect, "skx", "FP_ARITH");
        beside_cat(cat_collect, "zen4", "RETIRED_SSE_AVX_FLOPS");
    }
    return bench_exit_code();
}
