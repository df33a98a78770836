#pragma once

#include "ui/commands.h"
#include "ui/workbench.h"

namespace floplab {

class PageStack;
class SetupPanel;

// Shows as much of the setup panel as the page on show obeys. A scan obeys none of it and its table needs the
// room, so a narrow window folds the panel away meanwhile, unless the user has ever folded or unfolded it.
class SetupFold : public QObject {
public:
    // `setup` owns it.
    SetupFold(const Workbench& workbench, const Commands& commands, SetupPanel& setup, PageStack& pages);

private:
    void follow_run();
    void apply();

    const Workbench& workbench_;
    QAction* toggle_;
    SetupPanel& setup_;
    PageStack& pages_;
    bool user_chose_ = false;
};

}  // namespace floplab
