#include "ui/page_stack.h"

#include <QActionGroup>
#include <algorithm>

#include "ui/charts/count_plots.h"
#include "ui/comparer.h"
#include "ui/pages/compare_page.h"
#include "ui/pages/cost_page.h"
#include "ui/pages/executed_page.h"
#include "ui/pages/gemm_page.h"
#include "ui/pages/peak_page.h"
#include "ui/panels/checkup_page.h"
#include "ui/panels/counters_page.h"
#include "ui/panels/welcome.h"

namespace floplab {

PageStack::PageStack(Workbench& workbench, Commands& commands)
    : workbench_(workbench),
      commands_(commands),
      counters_(new CountersPage(workbench.background(), welcome())),
      gemm_(new GemmPage) {
    auto* real_code = new ExecutedPage;
    auto* compare = new ComparePage;
    auto* checkup = new CheckupPage;
    run_pages_ = {{Home::Functions, new CostPage},
                  {Home::RealCode, real_code},
                  {Home::Peak, new PeakPage},
                  {Home::Gemm, gemm_}};
    comparer_ = std::make_unique<Comparer>(workbench, *compare);

    // In the order of Home.
    add(counters_, "Counters", "counters", "What each event counts, and whether to trust it.");
    add(run_pages_[Home::Functions], "Functions", "function",
        "What one call of sqrt, exp or sin costs in FLOPs.");
    add(run_pages_[Home::RealCode], "Real code", "code",
        "A BLAS or your own function: nominal, executed and counted FLOPs.");
    add(run_pages_[Home::Peak], "Peak", "peak", "The CPU's peak GFLOP/s for each precision and width.");
    add(gemm_, "GEMM", "gemm", "Which BLAS library or GPU is the fastest, and whether it is right.");
    add(compare, "Compare", "compare", "Runs side by side: before and after a fix, two steppings, a fleet.");
    add(checkup, "Check-up", "checkup", "What the machine lacks for counting, and the fix.");
    go_to(Home::Counters);

    connect(commands.pages, &QActionGroup::triggered, this, [this](const QAction* action) {
        go_to(Home(action->data().toInt()));
        find_run_for(page());
    });
    connect(real_code, &ExecutedPage::library_requested, commands.user_kernel, &QAction::trigger);
    connect(gemm_, &GemmPage::backends_requested, &workbench, &Workbench::list_backends);
    connect(&workbench, &Workbench::backends_listed, gemm_, &GemmPage::set_backends);
    connect(checkup, &CheckupPage::check_requested, this,
            [this] { workbench_.connect_to(workbench_.machine()); });
    const auto show_machines = [this, checkup] {
        checkup->show_machines(workbench_.survey() ? &*workbench_.survey() : nullptr,
                               workbench_.snapshot().run.get());
    };
    connect(&workbench, &Workbench::surveyed, this, [this, show_machines] {
        if (!workbench_.survey()) gemm_->forget_backends();
        show_machines();
    });
    connect(&workbench, &Workbench::run_replaced, this, [this, show_machines] {
        counters_->set_run(workbench_.snapshot());
        hand_out_run();
        show_machines();
        const Document* document = workbench_.current();
        if (document && !workbench_.measuring() && page() != Home::Compare &&
            (page() == Home::Counters || !shows(page(), *workbench_.snapshot().run)))
            go_to(document->home);
    });
    connect(&workbench, &Workbench::run_grew, this, [this] {
        counters_->update_run(workbench_.snapshot());
        hand_out_run();
    });
    connect(&workbench, &Workbench::run_settled, this, [this] {
        if (page() == Home::Compare) comparer_->compare_open_runs();
    });
    connect(&workbench, &Workbench::state_changed, this, [this] {
        for (const auto& [home, page] : run_pages_) page->set_busy(workbench_.measuring());
    });
}

PageStack::~PageStack() = default;

QWidget* PageStack::welcome() const {
    auto* welcome = new Welcome;
    welcome->add_way(
        commands_.run, "Run",
        "Count the ticked events on the ticked kernels, and plot them against what the formulas expect.");
    welcome->add_way(commands_.scan, "Find FLOP events",
                     "Try every event of the CPU, get a verdict on each, and derive the FLOP formulas.");
    welcome->add_way(commands_.open, "Open…",
                     "A saved run, CAT's files or a table of your own. Or drop it on this window.");
    if (!commands_.examples.isEmpty())
        welcome->add_way(commands_.examples[0], "See an example",
                         "A scan of an emulated PMU, to see what Find FLOP events gives.");
    return welcome;
}

void PageStack::add(QWidget* page, const QString& title, const QString& icon_name, const QString& tooltip) {
    addWidget(page);
    commands_.add_page(title, icon_name, tooltip);
    if (const auto* with_figure = qobject_cast<Page*>(page)) {
        connect(with_figure, &Page::start_requested, this, &PageStack::start_requested);
        connect(with_figure, &Page::png_requested, this, &PageStack::png_requested);
    }
}

void PageStack::go_to(Home page) {
    setCurrentIndex(int(page));
    commands_.pages->actions()[int(page)]->setChecked(true);
    if (page == Home::Compare) comparer_->compare_open_runs();
}

void PageStack::hand_out_run() {
    for (const auto& [home, page] : run_pages_)
        page->show_run(workbench_.snapshot().run, workbench_.snapshot().analysis);
}

bool PageStack::shows(Home page, const Run& run) const {
    if (page == Home::Counters) return !run.events.empty();
    return run_pages_.contains(page) && run_pages_.at(page)->has_results(run);
}

// A page that has nothing to say about the run on show brings back the newest run that is its own.
void PageStack::find_run_for(Home page) {
    const auto& run = workbench_.snapshot().run;
    if (workbench_.busy() || (run && shows(page, *run))) return;
    const auto& documents = workbench_.documents();
    const auto own = std::find_if(documents.rbegin(), documents.rend(),
                                  [&](const Document& each) { return each.home == page; });
    if (run && own != documents.rend()) workbench_.show(own->path);
}

std::vector<Figure> PageStack::figures() const {
    if (page() == Home::Counters) return counters_->plots().figures();
    auto* with_figure = qobject_cast<Page*>(currentWidget());
    return with_figure ? with_figure->figures() : std::vector<Figure>();
}

std::optional<Plan> PageStack::plan() const {
    return run_pages_.contains(page()) ? run_pages_.at(page())->plan() : std::nullopt;
}

}  // namespace floplab
