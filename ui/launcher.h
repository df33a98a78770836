#pragma once

#include "ui/commands.h"
#include "ui/workbench.h"

namespace floplab {

class Notices;
class PageStack;
class SetupPanel;

// The Measure menu: it makes a plan of what is set up on the page on show, and starts it once the workbench
// can.
class Launcher : public QObject {
    Q_OBJECT

public:
    Launcher(Workbench& workbench, const Commands& commands, SetupPanel* setup, PageStack* pages,
             Notices* notices);

    void run();
    void forget_waiting() { waiting_ = nullptr; }

Q_SIGNALS:
    void copied(const QString& command_line);

private:
    void when_ready(std::function<void()> start);
    void start(const std::function<Plan()>& make_plan);
    void scan(bool thorough);
    Plan plan_on_show() const;
    void copy_command_line(const std::function<Plan()>& make_plan);

    Workbench& workbench_;
    const Commands& commands_;
    SetupPanel* setup_;
    PageStack* pages_;
    Notices* notices_;
    std::function<void()> waiting_;  // a start that waits for the machine's answer
};

}  // namespace floplab
