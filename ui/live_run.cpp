#include "ui/live_run.h"

#include <algorithm>

namespace floplab {

Snapshot LiveRun::add(const std::vector<Record>& records, bool last) {
    if (earlier_) run_ = *std::exchange(earlier_, nullptr);
    bool grown = last;
    for (const Record& record : records) {
        if (const auto* step = std::get_if<Progress>(&record)) {
            progress_ = *step;
            continue;
        }
        run_.add(record);
        grown |= !std::holds_alternative<Start>(record);
    }
    if (!grown || run_.hosts.empty()) return newest_;
    if (last || !newest_.analysis || since_analysis_.hasExpired(pause_)) analyse_now();
    newest_.run = last ? std::make_shared<const Run>(std::move(run_)) : std::make_shared<const Run>(run_);
    return newest_;
}

// Verdicts need not keep up with the plots, and take longer.
void LiveRun::analyse_now() {
    since_analysis_.start();
    newest_.analysis = std::make_shared<const Analysis>(analyse(run_));
    pause_ = std::max<qint64>(250, 10 * since_analysis_.restart());
}

}  // namespace floplab
