#pragma once

#include <QElapsedTimer>

#include "ui/snapshot.h"

namespace floplab {

// Folds the records of a measurement into snapshots, on the digesting thread.
class LiveRun {
public:
    // `earlier` is the run that is being resumed, or null.
    explicit LiveRun(std::shared_ptr<const Run> earlier) : earlier_(std::move(earlier)) {}

    // The newest snapshot, which has no run until the header is there.
    Snapshot add(const std::vector<Record>& records, bool last);
    const Progress& progress() const { return progress_; }

private:
    void analyse_now();

    std::shared_ptr<const Run> earlier_;
    Run run_;
    Snapshot newest_;
    Progress progress_;
    QElapsedTimer since_analysis_;
    qint64 pause_ = 0;  // milliseconds
};

}  // namespace floplab
