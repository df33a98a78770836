#pragma once

#include "ui/pages/page.h"

class QComboBox;

namespace floplab {

// A library's or a user's code three ways: its nominal FLOPs, what it executed, and what events counted.
class ExecutedPage : public RunPage {
    Q_OBJECT

public:
    explicit ExecutedPage(QWidget* parent = nullptr);

    std::optional<Plan> plan() const override { return Plan{.kernels = {"blas/*"}}; }
    bool has_results(const Run& run) const override;

Q_SIGNALS:
    // The user wants to choose a kernel library and count it.
    void library_requested();

protected:
    void refresh() override;

private:
    QComboBox* event_;
    TablePanel* table_;
};

}  // namespace floplab
