#pragma once

#include <QWidget>

class QGridLayout;

namespace floplab {

// What the window shows before there is a run: what it is for, and the ways to begin.
class Welcome : public QWidget {
public:
    Welcome();

    // A button that triggers the action, with a sentence beside it.
    void add_way(QAction* action, const QString& title, const QString& explanation);

private:
    QGridLayout* ways_;
};

}  // namespace floplab
