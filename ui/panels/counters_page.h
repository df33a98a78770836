#pragma once

#include <QWidget>

#include "core/analysis/spec.h"
#include "ui/background.h"
#include "ui/snapshot.h"

class QLabel;
class QPushButton;

namespace floplab {

class CountPlots;
class DetailsPanel;
class SamplesPanel;
class TablePanel;
class TableTabs;

// The answer and its evidence: a summary, the tables of verdicts and metrics, the plots and the details.
class CountersPage : public QWidget {
    Q_OBJECT

public:
    // `welcome` stands in for all that until there is a run.
    CountersPage(Background& background, QWidget* welcome);

    void set_run(const Snapshot& snapshot);
    // The same run, grown or analysed anew.
    void update_run(const Snapshot& snapshot);
    // Checks this run and every later one against it.
    void set_spec(Spec spec, const QString& name);
    void show_samples();

    CountPlots& plots() const { return *plots_; }
    DetailsPanel& details() const { return *details_; }

Q_SIGNALS:
    // A name from export_formats.
    void export_requested(const QString& format);
    void spec_requested();

private:
    void add_metric_controls();
    void add_spec_controls();
    void fill_tables();
    void fill_spec();
    void pick(const TablePanel& table);
    void pick_by_default();
    void show_picked();
    void reveal_weight();
    void show_metric();
    const Metric* selected_metric() const;

    Snapshot snapshot_;
    std::vector<std::uint32_t> order_;    // the judgement of each row
    std::vector<std::uint32_t> picked_;   // judgements
    std::vector<std::uint32_t> plotted_;  // their events
    bool user_picked_ = false;
    bool filling_ = false;
    std::optional<Spec> spec_;
    QString spec_name_;

    QWidget* welcome_;
    QLabel* headline_;
    TableTabs* tabs_;
    TablePanel* verdicts_;
    TablePanel* weights_;
    TablePanel* metrics_;
    TablePanel* spec_table_;
    QLabel* spec_summary_;
    QPushButton* copy_formula_;
    SamplesPanel* samples_;
    CountPlots* plots_;
    DetailsPanel* details_;
};

}  // namespace floplab
