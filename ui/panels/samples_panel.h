#pragma once

#include <QWidget>
#include <optional>

#include "ui/background.h"
#include "ui/models/sample_model.h"

class QCheckBox;
class QLabel;
class QLineEdit;

namespace floplab {

class TableView;

// Every sample of a run, as in its CSV. Sorting and filtering happen in the background.
class SamplesPanel : public QWidget {
    Q_OBJECT

public:
    explicit SamplesPanel(Background& background);

    // The filter and the buttons, for the row of the tabs to take.
    QWidget* controls() const;
    void set_run(const Snapshot& snapshot);
    // The same run, grown.
    void update_run(const Snapshot& snapshot);
    void set_events(std::vector<std::uint32_t> events);
    void select_sample(std::uint32_t sample);

Q_SIGNALS:
    void csv_requested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void search();
    void present(const Snapshot& snapshot, std::vector<std::uint32_t> samples);

    Background& background_;
    Snapshot snapshot_;
    std::vector<std::uint32_t> events_;
    std::optional<std::uint32_t> wanted_;  // a sample to select once it is listed
    bool stale_ = false;                   // the list is behind the run or the query
    SampleModel model_;
    TableView* view_;
    QLineEdit* filter_;
    QCheckBox* plotted_only_;
    QLabel* count_;
};

}  // namespace floplab
