#pragma once

#include "core/model/survey.h"
#include "ui/pages/page.h"

class QComboBox;
class QSettings;

namespace floplab {

class GemmForm;

// The GEMM benchmark: its options, its back ends and devices, and its rates as a plot and a table.
class GemmPage : public RunPage {
    Q_OBJECT

public:
    explicit GemmPage(QWidget* parent = nullptr);

    std::optional<Plan> plan() const override;
    bool has_results(const Run& run) const override { return !run.gemms.empty(); }
    // Fills in the options. It loads and starts nothing.
    void set_plan(const Plan& plan);
    void remember(QSettings& settings) const;
    void restore(const QSettings& settings);
    void set_backends(const BackendList& list);
    // Another machine is to be measured: its back ends are asked for when the page is next seen.
    void forget_backends();

Q_SIGNALS:
    // Answer with set_backends. Not before the page is first seen, since listing them loads each in a child.
    void backends_requested();

protected:
    void refresh() override;

private:
    // None, and the reason in the headline, if the form has a mistake.
    std::optional<Plan> checked_plan();

    GemmForm* form_;
    QComboBox* precision_;
    TablePanel *results_, *backends_, *devices_;
    bool asked_ = false;
};

}  // namespace floplab
