#pragma once

#include <QElapsedTimer>
#include <QWidget>

#include "ui/workbench.h"

class QLabel;
class QProgressBar;

namespace floplab {

// What is under way and how long it will take; the CPU; and the source of the numbers on show.
class StatusLine : public QWidget {
public:
    explicit StatusLine(const Workbench& workbench);

    // Until something else happens.
    void say(const QString& text);

private:
    void show_state();
    void show_progress(const QString& label, double fraction);
    void show_origin();

    const Workbench& workbench_;
    QLabel* activity_;
    QProgressBar* bar_;
    QLabel* cpu_;
    QLabel* source_;
    QElapsedTimer since_start_;  // valid while measuring
    bool waiting_ = false;       // the activity names work that has no progress
};

// "3 s left", "12 min left"; empty while it is too early to tell.
QString time_left(double seconds_so_far, double fraction);

}  // namespace floplab
