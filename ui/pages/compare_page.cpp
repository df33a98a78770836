#include "ui/pages/compare_page.h"

#include <QPushButton>
#include <numeric>

#include "core/plot/run_figures.h"
#include "ui/charts/choice_box.h"
#include "ui/charts/figure_view.h"
#include "ui/charts/picker_bar.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table_panel.h"
#include "ui/widgets/table_tabs.h"

namespace floplab {
namespace {

constexpr std::size_t kMostOverlaid = 4;

}  // namespace

ComparePage::ComparePage(QWidget* parent)
    : Page("compared runs", parent),
      events_(choice_box("Event to plot", "The event whose counts are overlaid", 28)),
      pickers_(new PickerBar),
      event_table_(add_table("Changed events", "Events whose verdict or weights differ are listed here.")),
      host_table_(add_table("Host differences", "What differs between the machines is listed here.")) {
    connect(add_start_button("Choose runs…", "Choose two or more runs to compare"), &QPushButton::clicked,
            this, &ComparePage::choose_requested);
    add_control(events_);
    add_above_figure(pickers_);
    connect(events_, &QComboBox::textActivated, this,
            [this](const QString& name) { show_event(name.toStdString()); });
    connect(event_table_, &TablePanel::selection_changed, this, [this] {
        const std::vector<std::size_t> rows = event_table_->selected_rows();
        if (!rows.empty()) show_event(cell_text(event_table_->table().rows[rows[0]][0]));
    });
    connect(pickers_, &PickerBar::picked, this, &ComparePage::refresh_soon);
    connect(pickers_, &PickerBar::expected_picked, this, &ComparePage::refresh_soon);
}

void ComparePage::set_comparison(Comparison comparison) {
    comparison_ = std::move(comparison);
    held_.clear();
    events_->clear();
    pickers_->reset();
    set_headline(qt_text(comparison_summary(comparison_)));
    event_table_->set_empty_text("No event's verdict or weights differ.");
    event_table_->set_table(event_difference_table(comparison_));
    host_table_->set_empty_text("The machines do not differ.");
    host_table_->set_table(host_difference_table(comparison_));
    tables_->set_title(event_table_, QString("Changed events (%1)").arg(comparison_.events.size()));
    tables_->set_title(host_table_, QString("Host differences (%1)").arg(comparison_.hosts.size()));
    tables_->show_table(comparison_.events.empty() && !comparison_.hosts.empty() ? host_table_
                                                                                 : event_table_);
    show_event(comparison_.events.empty() ? "" : comparison_.events[0].name);
    if (!comparison_.events.empty()) event_table_->select_row(0);
}

void ComparePage::give_run(std::size_t index, std::shared_ptr<const Run> run,
                           std::shared_ptr<const Analysis> analysis) {
    if (!held_.contains(index)) return;
    held_[index] = {std::move(run), std::move(analysis)};
    refresh_soon();
}

void ComparePage::show_event(const std::string& event) {
    event_ = event;
    view_->reset_view();
    refresh_soon();
}

// All of a few runs; of many, one for each way in which they differ on the event.
std::vector<std::size_t> ComparePage::runs_to_plot() const {
    std::vector<std::size_t> runs;
    const auto difference = std::ranges::find(comparison_.events, event_, &Difference::name);
    if (comparison_.names.size() > kMostOverlaid && difference != comparison_.events.end()) {
        for (const Side& side : difference->sides) runs.push_back(side.runs[0]);
    } else {
        runs.resize(comparison_.names.size());
        std::iota(runs.begin(), runs.end(), 0);
    }
    runs.resize(std::min(runs.size(), kMostOverlaid));
    return runs;
}

void ComparePage::offer_events(const Held& held) {
    QStringList names;
    for (const Difference& difference : comparison_.events) names << qt_text(difference.name);
    for (const std::uint32_t event : events_worth_plotting(*held.run, *held.analysis))
        names << qt_text(held.run->events[event].name);
    names.removeDuplicates();
    ChoiceList choices;
    for (const QString& name : names) choices.emplace_back(name, name);
    set_choices(*events_, choices, qt_text(event_));
    event_ = events_->currentText().toStdString();
}

void ComparePage::refresh() {
    const std::vector<std::size_t> wanted = runs_to_plot();
    std::erase_if(held_, [&](const auto& entry) { return std::ranges::count(wanted, entry.first) == 0; });
    for (const std::size_t index : wanted)
        if (held_.try_emplace(index).second) Q_EMIT run_wanted(index);

    std::vector<NamedRun> runs;
    for (const auto& [index, held] : held_) {
        if (!held.run) continue;
        if (events_->count() == 0) offer_events(held);
        runs.push_back({comparison_.names[index], *held.run, *held.analysis});
    }
    events_->setCurrentText(qt_text(event_));
    events_->setEnabled(events_->count() > 0);
    const Overlay overlay = overlay_of(runs, event_, pickers_->expected());
    Figure figure = pickers_->figure_of(overlay.tracks);
    figure.title = event_;
    figure.origin = overlay.origin;
    if (wanted.size() < comparison_.names.size())
        figure.notes.push_back(QString("%1 of the %2 runs are plotted.")
                                   .arg(wanted.size())
                                   .arg(comparison_.names.size())
                                   .toStdString());
    view_->set_empty_text(
        wanted.empty()
            ? "Measure, open or choose two or more runs: before and after a fix, two steppings, or a "
              "whole fleet.\nFlopLab shows what differs in the machines, and which "
              "events changed."
        : runs.size() < wanted.size() ? "Reading the runs…"
                                      : "These runs have no counts to plot.");
    set_figure(std::move(figure));
}

}  // namespace floplab
