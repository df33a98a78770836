#pragma once

#include "ui/pages/page.h"

namespace floplab {

// The CPU's peak rate for each precision and width, on one core and on all.
class PeakPage : public RunPage {
    Q_OBJECT

public:
    explicit PeakPage(QWidget* parent = nullptr);

    std::optional<Plan> plan() const override { return Plan{.kind = PlanKind::Peak}; }
    bool has_results(const Run& run) const override { return !run.peaks.empty(); }

protected:
    void refresh() override;

private:
    TablePanel* table_;
};

}  // namespace floplab
