#include "ui/panels/counters_page.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <algorithm>

#include "core/plot/count_figure.h"
#include "ui/charts/count_plots.h"
#include "ui/models/verdict_tables.h"
#include "ui/panels/details_panel.h"
#include "ui/panels/samples_panel.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table_panel.h"
#include "ui/widgets/table_tabs.h"
#include "ui/widgets/table_view.h"

namespace floplab {
namespace {

QSplitter* splitter(const char* name, Qt::Orientation orientation, QWidget* first, QWidget* second) {
    auto* both = new QSplitter(orientation);
    both->setObjectName(name);
    both->addWidget(first);
    both->addWidget(second);
    return both;
}

}  // namespace

CountersPage::CountersPage(Background& background, QWidget* welcome)
    : welcome_(welcome),
      headline_(heading_label()),
      tabs_(new TableTabs("Results")),
      verdicts_(new TablePanel("Verdicts")),
      weights_(new TablePanel("Heat map")),
      metrics_(new TablePanel("Metrics")),
      spec_table_(new TablePanel("Spec check")),
      spec_summary_(plain_label()),
      copy_formula_(push_button("Copy formula", "Copy the selected metric's formula, or else all of them.")),
      samples_(new SamplesPanel(background)),
      plots_(new CountPlots),
      details_(new DetailsPanel) {
    headline_->setAccessibleName("Summary");
    verdicts_->set_empty_text("Verdicts appear here as the counts arrive.");
    weights_->set_empty_text(
        "What one instruction of each kind adds to each count appears here. It takes kernels that "
        "run one operation at a time: press Find FLOP events, or tick Probes under Kernels.");
    QLabel* key = hint_label("Counts for one instruction. Red is wrong; blank was not tested.");
    key->setWordWrap(false);
    key->setMinimumWidth(1);
    weights_->add_control(key);
    add_metric_controls();
    add_spec_controls();
    tabs_->add("Verdicts", verdicts_, verdicts_->controls());
    tabs_->add("Heat map", weights_, weights_->controls());
    tabs_->add("Metrics", metrics_, metrics_->controls());
    tabs_->add("Samples", samples_, samples_->controls());
    tabs_->add("Spec", spec_table_, spec_table_->controls());

    auto* middle = new QWidget;
    auto* either = new QVBoxLayout(middle);
    either->setContentsMargins(0, 0, 0, 0);
    either->addWidget(welcome_);
    either->addWidget(plots_);
    QSplitter* evidence = splitter("evidence", Qt::Horizontal, middle, details_);
    evidence->setStretchFactor(0, 1);
    evidence->setSizes({700, 280});
    QSplitter* results = splitter("results", Qt::Vertical, tabs_, evidence);
    results->setSizes({2100, 3900});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 8, 8, 4);
    layout->setSpacing(4);
    layout->addWidget(headline_);
    layout->addWidget(results, 1);

    for (const TablePanel* table : {verdicts_, weights_})
        connect(table, &TablePanel::selection_changed, this, [this, table] { pick(*table); });
    connect(tabs_, &TableTabs::switched, this, [this] {
        if (tabs_->shows(weights_)) reveal_weight();
        if (!tabs_->shows(metrics_)) return show_picked();
        if (!snapshot_.analysis || selected_metric()) return show_metric();
        const auto& metrics = snapshot_.analysis->metrics;
        metrics_->select_row(
            std::size_t(std::ranges::min_element(metrics, {}, &Metric::status) - metrics.begin()));
    });
    connect(samples_, &SamplesPanel::csv_requested, this, [this] { Q_EMIT export_requested("csv"); });
    connect(details_, &DetailsPanel::report_requested, this, [this] { Q_EMIT export_requested("html"); });
    connect(plots_, &CountPlots::sample_clicked, this, [this](std::uint32_t sample) {
        show_samples();
        samples_->select_sample(sample);
    });
    set_run({});
}

void CountersPage::add_metric_controls() {
    metrics_->set_empty_text("Formulas for FLOPs appear here, made from the events that can be trusted.");
    auto* papi = push_button("Export for PAPI…",
                             "Write a preset file, so that PAPI_DP_OPS and the like use these formulas.");
    auto* perf = push_button("Export for perf…", "Write perf stat commands with these formulas.");
    for (QPushButton* button : {copy_formula_, papi, perf}) metrics_->add_control(button);
    connect(papi, &QPushButton::clicked, this, [this] { Q_EMIT export_requested("papi"); });
    connect(perf, &QPushButton::clicked, this, [this] { Q_EMIT export_requested("perf"); });
    connect(metrics_, &TablePanel::selection_changed, this, &CountersPage::show_metric);
    connect(copy_formula_, &QPushButton::clicked, this, [this] {
        std::string all;
        for (const Metric& metric : snapshot_.analysis->metrics)
            if (!metric.formula.empty()) all += metric.name + " = " + metric.formula + '\n';
        QGuiApplication::clipboard()->setText(qt_text(selected_metric() ? selected_metric()->formula : all));
    });
}

void CountersPage::add_spec_controls() {
    spec_table_->set_empty_text(
        "A spec says what each event ought to count. Export one from a good run, or write it "
        "from the vendor's manual, then choose it here.");
    auto* choose = push_button("Choose spec…", "Check this run, and each later one, against a spec.");
    connect(choose, &QPushButton::clicked, this, &CountersPage::spec_requested);
    spec_summary_->setWordWrap(false);
    spec_summary_->setMinimumWidth(1);
    spec_table_->add_control(spec_summary_);
    spec_table_->add_control(choose);
}

void CountersPage::show_samples() { tabs_->show_table(samples_); }

const Metric* CountersPage::selected_metric() const {
    const std::vector<std::size_t> rows = metrics_->selected_rows();
    return rows.size() == 1 ? &snapshot_.analysis->metrics[rows[0]] : nullptr;
}

void CountersPage::show_metric() {
    const auto has_formula = [](const Metric& metric) { return !metric.formula.empty(); };
    const Metric* metric = selected_metric();
    copy_formula_->setEnabled(metric ? has_formula(*metric)
                                     : snapshot_.analysis &&
                                           std::ranges::any_of(snapshot_.analysis->metrics, has_formula));
    if (!metric || !tabs_->shows(metrics_)) return;
    details_->show_metric(*metric);
    std::vector<std::uint32_t> terms;
    for (const MetricTerm& term : metric->terms)
        if (const auto event = snapshot_.run->find_event(term.event)) terms.push_back(*event);
    if (!terms.empty() && terms != std::exchange(plotted_, terms)) plots_->show_events(terms);
}

// The heat map is wider than the window, and most of a row is zeros.
void CountersPage::reveal_weight() {
    TableView& view = weights_->view();
    const auto interest = [&](int column) {
        return view.currentIndex().siblingAtColumn(column).data(kInterestRole).toInt();
    };
    int best = 0;
    for (int column = 1; column < view.model()->columnCount(); ++column)
        if (interest(column) > interest(best)) best = column;
    if (best > 0) view.reveal(best);
}

void CountersPage::set_run(const Snapshot& snapshot) {
    const bool has_counts = snapshot.run && snapshot.run->plan.kind != PlanKind::Peak &&
                            snapshot.run->plan.kind != PlanKind::Gemm;
    snapshot_ = has_counts ? snapshot : Snapshot{};
    spec_summary_->setText(spec_name_);
    tabs_->set_icon(spec_table_, {});
    picked_.clear();
    plotted_.clear();
    user_picked_ = false;
    welcome_->setVisible(!has_counts);
    for (QWidget* part : std::initializer_list<QWidget*>{headline_, tabs_, plots_})
        part->setVisible(has_counts);
    for (TablePanel* table : {verdicts_, weights_, metrics_, spec_table_}) table->clear();
    details_->show_hint(has_counts ? "Select a row above to see what the event counts, and the evidence."
                                   : "Click an event or a kernel on the left to read about it here.");
    plots_->set_run(snapshot_.run);
    samples_->set_run(snapshot_);
    fill_tables();
}

void CountersPage::update_run(const Snapshot& snapshot) {
    if (!snapshot_.run) return;
    const bool analysed = snapshot.analysis != snapshot_.analysis;
    // A new type of core renumbers the judgements.
    if (analysed && snapshot_.analysis &&
        snapshot.analysis->core_types.size() != snapshot_.analysis->core_types.size())
        user_picked_ = false;
    snapshot_ = snapshot;
    plots_->data_arrived(snapshot.run);
    samples_->update_run(snapshot);
    if (analysed) fill_tables();
}

void CountersPage::fill_tables() {
    const auto& analysis = snapshot_.analysis;
    headline_->setText(analysis ? qt_text(analysis->headline) : "Judging the events…");
    if (!analysis) return show_metric();
    order_ = worst_first(*analysis);
    const QString origin = qt_text(snapshot_.run->sources_label() + " · " + cpu_models_text(*snapshot_.run));
    spec_table_->set_caption(origin);
    const auto fill = [&](TablePanel* panel, DressedTable dressed) {
        panel->set_caption(origin);
        panel->set_table(std::move(dressed.table), std::move(dressed.look));
    };
    fill(verdicts_, dressed_verdicts(analysis));
    fill(weights_, dressed_weights(analysis));
    fill(metrics_, dressed_metrics(analysis));
    fill_spec();
    plots_->set_prediction(snapshot_.predict());
    if (!user_picked_) pick_by_default();
    show_picked();
    show_metric();
}

void CountersPage::set_spec(Spec spec, const QString& name) {
    spec_ = std::move(spec);
    spec_name_ = name;
    fill_spec();
    tabs_->show_table(spec_table_);
}

void CountersPage::fill_spec() {
    if (!spec_ || !snapshot_.analysis) return;
    const std::vector<SpecResult> results = check_spec(*spec_, *snapshot_.analysis);
    const auto broken = std::ranges::count(results, false, &SpecResult::met);
    spec_summary_->setText(
        spec_name_ + (broken ? QString(": %1 of %2 broken").arg(broken).arg(results.size()) : ": all met"));
    tabs_->set_icon(spec_table_, icon_of(broken ? Tone::Bad : Tone::Good));
    spec_table_->set_table(spec_table(results), [results](std::size_t row, std::size_t column, int role) {
        return column == 1 ? toned(results[row].met ? Tone::Good : Tone::Bad, role) : QVariant();
    });
}

// The worst event, which is the first that was asked for if all are well.
void CountersPage::pick_by_default() {
    picked_.clear();
    if (order_.empty()) return;
    picked_ = {order_[0]};
    filling_ = true;
    for (TablePanel* table : {verdicts_, weights_})
        if (table->selected_rows() != std::vector<std::size_t>{0})
            table->select_row(0);  // else the user may be scrolling
    filling_ = false;
}

void CountersPage::pick(const TablePanel& table) {
    const std::vector<std::size_t> rows = table.selected_rows();
    if (filling_ || rows.empty()) return;
    user_picked_ = true;
    picked_.clear();
    for (const std::size_t row : rows) picked_.push_back(order_[row]);
    plotted_.clear();
    show_picked();
    // The heat map's rows are the first of the verdicts'.
    filling_ = true;
    if (rows.size() == 1) (&table == verdicts_ ? weights_ : verdicts_)->select_row(rows[0]);
    filling_ = false;
}

void CountersPage::show_picked() {
    if (picked_.empty() || (tabs_->shows(metrics_) && selected_metric())) return;
    const Run& run = *snapshot_.run;
    const Analysis& analysis = *snapshot_.analysis;
    const Judgement& first = analysis.judgements[picked_[0]];

    std::vector<std::uint32_t> events;
    std::vector<bool> taken(run.events.size());
    for (const std::uint32_t index : picked_) {
        const std::uint32_t event = analysis.judgements[index].event;
        if (!taken[event]) events.push_back(event);
        taken[event] = true;
    }
    const bool changed = events != std::exchange(plotted_, events);
    if (changed) plots_->show_events(events);
    const Host& host = run.hosts[std::size_t(analysis.core_types[first.core_type].host)];
    if (changed || !details_->shows_choice()) details_->show_judgement(first, run.events[first.event], host);
    samples_->set_events(events);
    if (first.evidence && (changed || !user_picked_)) {
        const Point& point = run.point_of(run.samples[first.evidence->sample]);
        plots_->flag(point.kernel, point.precision, point.n);
    }
}

}  // namespace floplab
