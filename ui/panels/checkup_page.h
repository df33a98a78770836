#pragma once

#include <QWidget>

#include "core/model/run.h"
#include "core/model/survey.h"

class QLabel;

namespace floplab {

class TablePanel;

// Each layer between the CPU and a count, with the fix for what is missing, and the facts of the machines.
class CheckupPage : public QWidget {
    Q_OBJECT

public:
    CheckupPage();

    // Either may be null.
    void show_machines(const Survey* survey, const Run* run);

Q_SIGNALS:
    void check_requested();

private:
    QLabel* title_;
    QWidget* findings_;
    TablePanel* facts_;
};

}  // namespace floplab
