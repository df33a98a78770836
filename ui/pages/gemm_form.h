#pragma once

#include <QWidget>

#include "core/model/plan.h"
#include "core/model/survey.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QListWidget;
class QSpinBox;

namespace floplab {

// What a GEMM benchmark is to measure.
class GemmForm : public QWidget {
public:
    explicit GemmForm(QWidget* parent = nullptr);

    // What the user has ticked or added stays so.
    void set_backends(const BackendList& list);

    // Throws Error, with what to correct.
    Plan plan() const;
    void set_plan(const Plan& plan);

private:
    void add_library(const QString& path);
    std::optional<std::vector<std::string>> named_backends() const;
    void tick(const std::vector<std::string>& backends);

    std::vector<std::string> awaited_;  // to be ticked once the back ends are known
    QListWidget* backends_;
    std::vector<QCheckBox*> precisions_;
    QLineEdit* sizes_;
    QSpinBox *iterations_, *threads_;
    QComboBox *api_, *device_;
    QCheckBox* tf32_;
};

}  // namespace floplab
