// compare on a fleet's worth of whole scans, one of which has a dead counter.
#include <fmt/core.h>

#include "tests/support/figures.h"
#include "tests/support/programs.h"

using namespace floplab::testing;

int main() {
    if (const auto reason = rig_missing(); !reason.empty()) {
        skipped("compare on 1,000 scans", reason);
        return 0;
    }
    const Scratch scratch;
    run_cli_on_rig("zen4", {"scan", "-o", scratch / "0"});
    run_cli_on_rig("zen4", {"scan", "-o", scratch / "1"});
    run_cli_on_rig("zen4", {"scan", "-o", scratch / "dead"}, {"RIG_FAULTS=3:2=scale:0"});

    // Each is read and analysed anew, though they repeat.
    const auto compare = [&](int runs) {
        Arguments arguments{"compare", scratch / "dead"};
        for (int run = 1; run < runs; ++run) arguments.push_back(scratch / std::to_string(run % 2));
        Outcome outcome = run_cli(arguments);
        if (outcome.out.find("odd one out is " + scratch / "dead") == std::string::npos)
            throw std::runtime_error("compare missed the dead counter: " + outcome.out + outcome.err);
        return outcome;
    };
    const Outcome hundred = compare(100), thousand = compare(1000);
    figure("compare on 1,000 scans", thousand.seconds, "s");
    at_most("compare on 1,000 scans, beside 100", thousand.seconds / hundred.seconds, 12, "times the time");
    at_most("compare on 1,000 scans: memory", static_cast<double>(thousand.peak_bytes) / 1e6, 1000, "MB");
    return bench_exit_code();
}
