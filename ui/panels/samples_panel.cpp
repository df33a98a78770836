#include "ui/panels/samples_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "ui/widgets/parts.h"
#include "ui/widgets/table_view.h"

namespace floplab {

SamplesPanel::SamplesPanel(Background& background)
    : background_(background),
      view_(new TableView("Samples")),
      filter_(line_edit("Filter samples", "Filter",
                        "Shows the rows that hold every word, such as: gemm double 50")),
      plotted_only_(new QCheckBox("Only the plotted events")),
      count_(hint_label()) {
    view_->setModel(&model_);
    view_->set_empty_text("No samples.");
    filter_->setMinimumWidth(90);
    filter_->setMaximumWidth(240);
    count_->setWordWrap(false);
    count_->setMinimumWidth(1);
    plotted_only_->setChecked(true);
    auto* csv = push_button("Export CSV…", "Write every sample of the run as CSV.");

    auto* bar = new QHBoxLayout(new QWidget(this));
    bar->setContentsMargins(0, 0, 0, 0);
    bar->addWidget(filter_, 3);
    bar->addWidget(count_);
    bar->addStretch(1);
    bar->addWidget(plotted_only_);
    bar->addWidget(csv);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(view_);

    connect(filter_, &QLineEdit::textChanged, this, &SamplesPanel::search);
    connect(plotted_only_, &QCheckBox::toggled, this, &SamplesPanel::search);
    connect(view_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &SamplesPanel::search);
    connect(csv, &QPushButton::clicked, this, &SamplesPanel::csv_requested);
}

QWidget* SamplesPanel::controls() const { return filter_->parentWidget(); }

void SamplesPanel::set_run(const Snapshot& snapshot) {
    snapshot_ = snapshot;
    events_.clear();
    wanted_.reset();
    model_.set_samples({}, {});
    count_->clear();
    filter_->clear();
    search();
}

void SamplesPanel::update_run(const Snapshot& snapshot) {
    snapshot_ = snapshot;
    stale_ = true;
    // A search that was restarted for every snapshot might never end.
    if (!background_.busy(Lane::Sorting)) search();
}

void SamplesPanel::set_events(std::vector<std::uint32_t> events) {
    if (events == events_) return;
    events_ = std::move(events);
    search();
}

void SamplesPanel::select_sample(std::uint32_t sample) {
    wanted_ = sample;
    filter_->clear();
    search();
}

void SamplesPanel::showEvent(QShowEvent* /*event*/) {
    if (stale_) search();
}

void SamplesPanel::search() {
    background_.cancel(Lane::Sorting);
    stale_ = !isVisible();
    if (stale_ || !snapshot_.run) return;
    const QHeaderView& header = *view_->horizontalHeader();
    const SampleQuery query{plotted_only_->isChecked() ? events_ : std::vector<std::uint32_t>(),
                            text_of(filter_), header.sortIndicatorSection(), header.sortIndicatorOrder()};
    const auto work = [this, query, snapshot = snapshot_](const StopFlag& stop) -> Background::Result {
        const auto samples =
            std::make_shared<std::vector<std::uint32_t>>(find_samples(snapshot, query, stop));
        return [this, snapshot, samples] { present(snapshot, std::move(*samples)); };
    };
    background_.start(Lane::Sorting, work,
                      [this](const std::exception_ptr& error) { count_->setText(message_of(error)); });
}

void SamplesPanel::present(const Snapshot& snapshot, std::vector<std::uint32_t> samples) {
    const std::size_t all = count_listed_samples(*snapshot.run), shown = samples.size();
    count_->setText(shown == all ? counted(all, "sample") : grouped(shown) + " of " + counted(all, "sample"));
    const bool was_empty = model_.rowCount() == 0;
    model_.set_samples(snapshot, std::move(samples));
    was_empty ? view_->fit_columns() : view_->widen_for_rows_in_sight();
    if (const int row = wanted_ ? model_.row_of(*std::exchange(wanted_, {})) : -1; row >= 0)
        view_->setCurrentIndex(model_.index(row, 0));
    if (stale_) search();
}

}  // namespace floplab
