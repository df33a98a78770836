#pragma once

#include "ui/pages/page.h"

class QComboBox;

namespace floplab {

// The kernels that have no formula: what a call of each math function costs, and how ordered-simd fared.
class CostPage : public RunPage {
    Q_OBJECT

public:
    explicit CostPage(QWidget* parent = nullptr);

    std::optional<Plan> plan() const override { return Plan{.kernels = {"math/*"}}; }
    bool has_results(const Run& run) const override;

protected:
    void refresh() override;

private:
    QComboBox* event_;
    TablePanel *costs_, *ordered_;
};

}  // namespace floplab
