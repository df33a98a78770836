#pragma once

#include <QWidget>

#include "ui/widgets/banner.h"
#include "ui/workbench.h"

namespace floplab {

// The banners: what the machine lacks, what is the matter with the run on show, and the latest message.
class Notices : public QWidget {
    Q_OBJECT

public:
    explicit Notices(Workbench& workbench);

    void tell(Tone tone, const QString& text, const std::vector<Banner::Offer>& offers = {});
    // If the machine has no counters to scan, says why, offers an example, and returns true.
    bool explain_why_no_scan(const QString& example);
    void offer_recovered(const QStringList& paths);
    // What the machine lacks for counting is told only on the pages that count, and not above another
    // machine's counts.
    void set_counting(bool counting);

Q_SIGNALS:
    void checkup_requested();
    void machine_requested();
    void samples_requested();
    // A name from export_formats.
    void export_requested(const QString& format);
    void discard_requested(const QStringList& paths);

private:
    void judge_machine();
    void judge_run();
    void offer_resume(const Run& run);
    void offer_presets();

    Workbench& workbench_;
    Banner* machine_;
    Banner* recovered_;
    Banner* run_;
    Banner* shortfall_;
    Banner* message_;
    bool counting_ = true;
};

// Whether the rest of the run can still be measured.
bool can_resume(const Run& run);

}  // namespace floplab
