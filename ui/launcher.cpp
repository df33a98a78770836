#include "ui/launcher.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>

#include "core/model/text.h"
#include "ui/page_stack.h"
#include "ui/pages/gemm_page.h"
#include "ui/panels/notices.h"
#include "ui/panels/setup_panel.h"
#include "ui/widgets/parts.h"

namespace floplab {

Launcher::Launcher(Workbench& workbench, const Commands& commands, SetupPanel* setup, PageStack* pages,
                   Notices* notices)
    : workbench_(workbench), commands_(commands), setup_(setup), pages_(pages), notices_(notices) {
    const auto on = [this](QAction* action, auto work) { connect(action, &QAction::triggered, this, work); };
    on(commands_.run, [this] { run(); });
    on(commands_.scan, [this] { scan(false); });
    on(commands_.thorough_scan, [this] { scan(true); });
    on(commands_.stop, [this] {
        waiting_ = nullptr;
        workbench_.stop();
    });
    on(commands_.resume, [this] { workbench_.resume(false); });
    on(commands_.user_kernel, [this] {
        if (!setup_->ask_for_library()) return;
        pages_->go_to(Home::RealCode);
        when_ready([this] { start([this] { return setup_->sweep_plan(); }); });
    });
    on(commands_.reuse_plan, [this] {
        const Plan& plan = workbench_.snapshot().run->plan;
        plan.kind == PlanKind::Gemm ? pages_->gemm().set_plan(plan) : setup_->set_plan(plan);
        pages_->go_to(home_of(plan));
    });
    on(commands_.copy_command, [this] { copy_command_line([this] { return plan_on_show(); }); });
    on(commands_.copy_run_command,
       [this] { copy_command_line([this] { return workbench_.snapshot().run->plan; }); });
    connect(setup_, &SetupPanel::run_requested, commands_.run, &QAction::trigger);
    connect(pages_, &PageStack::start_requested, this, [this](const Plan& plan) {
        when_ready([=, this] { start([&] { return setup_->with_events(plan); }); });
    });
    const auto start_waiting = [this] {
        if (!waiting_ || workbench_.surveying() || workbench_.busy()) return;
        const auto start = std::exchange(waiting_, nullptr);
        if (workbench_.survey()) start();
    };
    connect(&workbench_, &Workbench::state_changed, this, start_waiting, Qt::QueuedConnection);
}

void Launcher::when_ready(std::function<void()> start) {
    if (workbench_.survey() && !workbench_.busy()) return start();
    waiting_ = std::move(start);
    if (!workbench_.survey() && !workbench_.surveying()) workbench_.connect_to(workbench_.machine());
}

void Launcher::start(const std::function<Plan()>& make_plan) {
    try {
        workbench_.measure(make_plan());
    } catch (const Error& error) {
        notices_->tell(Tone::Bad, error.what());
    }
}

Plan Launcher::plan_on_show() const {
    const std::optional<Plan> own = pages_->plan();
    return own && setup_->home() != pages_->page() ? setup_->with_events(*own) : setup_->sweep_plan();
}

void Launcher::run() {
    if (pages_->page() >= Home::Compare) pages_->go_to(Home::Counters);
    when_ready([this] { start([this] { return plan_on_show(); }); });
}

void Launcher::scan(bool thorough) {
    pages_->go_to(Home::Counters);
    when_ready([this, thorough] {
        const QString example =
            commands_.examples.isEmpty() ? QString() : commands_.examples[0]->data().toString();
        if (!notices_->explain_why_no_scan(example)) start([&] { return setup_->scan_plan(thorough); });
    });
}

void Launcher::copy_command_line(const std::function<Plan()>& make_plan) {
    try {
        const Machine& machine = workbench_.machine();
        QString line = qt_text(command_line(make_plan()));
        if (!machine.ssh.empty())
            line += qt_text(" --remote " + shell_quoted(machine.ssh) + " --remote-program " +
                            shell_quoted(machine.program));
        QGuiApplication::clipboard()->setText(line);
        Q_EMIT copied(line);
    } catch (const Error& error) {
        notices_->tell(Tone::Bad, error.what());
    }
}

}  // namespace floplab
