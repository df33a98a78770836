#pragma once

#include <QObject>

#include "ui/workbench.h"

namespace floplab {

class ComparePage;

// Reads and judges the runs that the compare page shows, in the background.
class Comparer : public QObject {
public:
    Comparer(Workbench& workbench, ComparePage& page);

    // Does nothing if the same runs were open at the last call, so that a choice of files stays on show.
    void compare_open_runs();

private:
    // A single file is compared with the run on show.
    void compare_files(const QStringList& paths);
    void compare(const std::vector<Document>& runs);
    void load_wanted();

    Workbench& workbench_;
    ComparePage& page_;
    QStringList open_paths_;
    std::vector<Document> compared_;
    std::vector<std::size_t> wanted_;  // indices into compared_
};

}  // namespace floplab
