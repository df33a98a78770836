#include "ui/panels/status_line.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <cmath>

#include "ui/models/sample_model.h"
#include "ui/widgets/parts.h"

namespace floplab {
namespace {

constexpr int kSteps = 1000;

QLabel* one_line(const QString& name) {
    QLabel* label = plain_label();
    label->setWordWrap(false);
    label->setAccessibleName(name);
    label->setMinimumWidth(1);
    return label;
}

}  // namespace

QString time_left(double seconds_so_far, double fraction) {
    if (seconds_so_far < 0.3 || fraction < 0.005 || fraction >= 1) return {};
    const double left = std::ceil(seconds_so_far * (1 - fraction) / fraction);
    if (left < 100) return QString("%1 s left").arg(left);
    return left < 6000 ? QString("%1 min left").arg(std::round(left / 60))
                       : QString("%1 h left").arg(left / 3600, 0, 'f', 1);
}

StatusLine::StatusLine(const Workbench& workbench)
    : workbench_(workbench),
      activity_(one_line("Activity")),
      bar_(new QProgressBar),
      cpu_(one_line("CPU")),
      source_(one_line("Source of the numbers")) {
    bar_->setAccessibleName("Progress");
    bar_->setTextVisible(false);
    bar_->setFixedSize(140, 12);
    activity_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    cpu_->setForegroundRole(QPalette::PlaceholderText);
    QFont bold = source_->font();
    bold.setBold(true);
    source_->setFont(bold);
    source_->setToolTip("Where the numbers on show are from.");

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 0, 6, 0);
    layout->setSpacing(14);
    layout->addWidget(bar_);
    layout->addWidget(activity_, 1);
    layout->addWidget(cpu_);
    layout->addWidget(source_);

    connect(&workbench, &Workbench::state_changed, this, &StatusLine::show_state);
    connect(&workbench, &Workbench::progressed, this, &StatusLine::show_progress);
    connect(&workbench, &Workbench::run_grew, this, &StatusLine::show_origin);
    connect(&workbench, &Workbench::written, this, [this](const QString& path) { say("Wrote " + path); });
    connect(&workbench, &Workbench::run_settled, this, [this] {
        const Run& run = *workbench_.snapshot().run;
        const QString size = run.samples.empty() ? counted(run.peaks.size() + run.gemms.size(), "result")
                                                 : counted(count_listed_samples(run), "sample") + " of " +
                                                       counted(run.events.size(), "event");
        say(run.end && run.end->complete ? size : size + ", unfinished");
    });
    show_state();
}

void StatusLine::say(const QString& text) {
    waiting_ = false;
    activity_->setText(text);
}

void StatusLine::show_state() {
    show_origin();
    if (workbench_.measuring()) {
        if (!since_start_.isValid()) since_start_.start();
        return bar_->show();
    }
    since_start_.invalidate();
    const QString work = workbench_.busy()        ? "Opening…"
                         : workbench_.writing()   ? "Writing…"
                         : workbench_.surveying() ? "Asking the machine what it can count…"
                                                  : "";
    bar_->setRange(0, 0);
    bar_->setVisible(!work.isEmpty());
    if (waiting_ || !work.isEmpty()) activity_->setText(work);
    waiting_ = !work.isEmpty();
}

void StatusLine::show_progress(const QString& label, double fraction) {
    bar_->setRange(0, kSteps);
    bar_->setValue(int(std::clamp(fraction, 0.0, 1.0) * kSteps));
    const QString left = time_left(double(since_start_.elapsed()) / 1000, fraction);
    activity_->setText((label.isEmpty() ? "Measuring" : label) + (left.isEmpty() ? "" : ", " + left));
    waiting_ = true;
}

void StatusLine::show_origin() {
    const Run* run = workbench_.snapshot().run.get();
    const auto& survey = workbench_.survey();
    const Host* host = run ? &run->hosts[0] : survey ? &survey->host : nullptr;
    cpu_->setText(host ? qt_text(host->cpu).simplified() : QString());
    cpu_->setToolTip(host ? plain_tooltip(qt_text(host->name + '\n' + host->revision)) : QString());
    if (run && run->hosts.size() > 1) cpu_->setText(counted(run->hosts.size(), "host"));
    source_->setText(qt_text(run      ? run->sources_label()
                             : survey ? source_label(survey->source, *host)
                                      : "")
                         .simplified());
}

}  // namespace floplab
