#include "ui/setup_fold.h"

#include <QAction>

#include "ui/page_stack.h"
#include "ui/panels/setup_panel.h"

namespace floplab {
namespace {

// In characters: the setup panel beside a verdict table with whole names and summaries.
constexpr int kRoomyWindow = 250;

}  // namespace

SetupFold::SetupFold(const Workbench& workbench, const Commands& commands, SetupPanel& setup,
                     PageStack& pages)
    : QObject(&setup), workbench_(workbench), toggle_(commands.setup), setup_(setup), pages_(pages) {
    connect(toggle_, &QAction::triggered, this, [this] { user_chose_ = true; });
    connect(toggle_, &QAction::toggled, this, &SetupFold::apply);
    connect(&workbench, &Workbench::run_replaced, this, &SetupFold::follow_run);
    connect(&pages, &PageStack::currentChanged, this, [this] {
        setup_.show_kernels(pages_.page() == Home::Counters || pages_.page() == setup_.home());
        follow_run();
        apply();
    });
    connect(commands.search_events, &QAction::triggered, this, [this] {
        if (pages_.page() >= Home::Peak) pages_.go_to(Home::Counters);
        toggle_->setChecked(true);
        setup_.focus_events();
    });
    connect(commands.search_kernels, &QAction::triggered, this, [this] {
        if (pages_.page() != setup_.home()) pages_.go_to(Home::Counters);
        toggle_->setChecked(true);
        setup_.focus_kernels();
    });
}

void SetupFold::follow_run() {
    if (user_chose_) return;
    const auto& run = workbench_.snapshot().run;
    const bool narrow = setup_.window()->width() < kRoomyWindow * setup_.fontMetrics().averageCharWidth();
    toggle_->setChecked(
        !(narrow && run && run->plan.kind == PlanKind::Scan && pages_.page() == Home::Counters));
}

void SetupFold::apply() {
    toggle_->setEnabled(pages_.page() < Home::Peak);
    setup_.setVisible(toggle_->isEnabled() && toggle_->isChecked());
}

}  // namespace floplab
