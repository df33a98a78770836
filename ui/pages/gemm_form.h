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

    // What the user has unticked or added stays so.
    void set_backends(const BackendList& list);
    void add_library(const QString& path);
    // Throws Error, with what to correct.
    Plan plan() const;

private:
    QListWidget* backends_;
    std::vector<QCheckBox*> precisions_;
    QLineEdit* sizes_;
    QSpinBox *iterations_, *threads_;
    QComboBox *api_, *device_;
    QCheckBox* tf32_;
};

}  // namespace floplab
