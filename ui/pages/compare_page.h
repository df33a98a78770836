#pragma once

#include <map>

#include "core/analysis/compare.h"
#include "ui/pages/page.h"

class QComboBox;

namespace floplab {

class PickerBar;

// Runs side by side: what differs in their hosts, which events changed, and their counts overlaid.
class ComparePage : public Page {
    Q_OBJECT

public:
    explicit ComparePage(QWidget* parent = nullptr);

    void set_comparison(Comparison comparison);
    // The answer to run_wanted. `index` is into Comparison::names.
    void give_run(std::size_t index, std::shared_ptr<const Run> run,
                  std::shared_ptr<const Analysis> analysis);

Q_SIGNALS:
    // The user wants to choose the runs to compare.
    void choose_requested();
    // A fleet's runs do not fit in memory, so the page asks for the few that it plots. Answer now or later.
    void run_wanted(std::size_t index);

protected:
    void refresh() override;

private:
    struct Held {
        std::shared_ptr<const Run> run;  // null until it is given
        std::shared_ptr<const Analysis> analysis;
    };

    std::vector<std::size_t> runs_to_plot() const;
    void offer_events(const Held& held);
    void show_event(const std::string& event);

    Comparison comparison_;
    std::map<std::size_t, Held> held_;
    std::string event_;
    QComboBox* events_;
    PickerBar* pickers_;
    TablePanel *event_table_, *host_table_;
};

}  // namespace floplab
