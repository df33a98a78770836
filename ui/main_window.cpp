#include "ui/main_window.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QDropEvent>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMimeData>
#include <QSplitter>
#include <QStatusBar>
#include <algorithm>

#include "core/model/text.h"
#include "ui/charts/figure_view.h"
#include "ui/page_stack.h"
#include "ui/pages/gemm_page.h"
#include "ui/panels/counters_page.h"
#include "ui/panels/details_panel.h"
#include "ui/panels/dialogs.h"
#include "ui/panels/notices.h"
#include "ui/panels/setup_panel.h"
#include "ui/panels/status_line.h"
#include "ui/setup_fold.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table_panel.h"
#include "ui/widgets/table_view.h"

namespace floplab {
namespace {

QStringList dropped_files(const QDropEvent& event) {
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls())
        if (url.isLocalFile()) paths << url.toLocalFile();
    return paths;
}

template <class Widget>
void focus_first(const QWidget& inside) {
    for (QWidget* child : inside.findChildren<QWidget*>())
        if (child->isVisible() && dynamic_cast<Widget*>(child))
            return child->setFocus(Qt::ShortcutFocusReason);
}

}  // namespace

MainWindow::MainWindow()
    : setup_(new SetupPanel),
      commands_(*this, setup_->source_box()),
      preferences_(*this, commands_, workbench_),
      exports_(workbench_, *this),
      pages_(new PageStack(workbench_, commands_)),
      notices_(new Notices(workbench_)),
      status_(new StatusLine(workbench_)),
      launcher_(workbench_, commands_, setup_, pages_, notices_) {
    lay_out();
    wire_view();
    wire_files();
    wire_machine();
    wire_exports();
    connect(&workbench_, &Workbench::state_changed, this, &MainWindow::show_state);
    preferences_.restore_layout();
    const QSettings settings;
    setup_->restore(settings);
    pages_->gemm().restore(settings);
    workbench_.connect_to({});
    notices_->offer_recovered(workbench_.recover());
}

// The panels refer to the workbench, and its jobs to the panels.
MainWindow::~MainWindow() {
    workbench_.shut_down(true);
    delete centralWidget();
    delete status_;
}

void MainWindow::lay_out() {
    setWindowIcon(app_icon());
    setAcceptDrops(true);
    auto* sides = new QSplitter;
    sides->setObjectName("sides");
    sides->addWidget(setup_);
    sides->addWidget(pages_);
    sides->setStretchFactor(1, 1);
    sides->setSizes({270, 1000});
    sides->setChildrenCollapsible(false);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(notices_);
    layout->addWidget(sides, 1);
    statusBar()->addPermanentWidget(status_, 1);
    statusBar()->setSizeGripEnabled(false);
}

void MainWindow::wire_view() {
    new SetupFold(workbench_, commands_, *setup_, *pages_);
    connect(pages_, &PageStack::currentChanged, this,
            [this] { notices_->set_counting(pages_->page() < Home::Peak); });
    connect(commands_.go_to_table, &QAction::triggered, this, [this] { focus_first<TableView>(*pages_); });
    connect(commands_.go_to_plot, &QAction::triggered, this, [this] { focus_first<FigureView>(*pages_); });
    connect(setup_, &SetupPanel::highlighted, &pages_->counters().details(), &DetailsPanel::show_choice);
    connect(notices_, &Notices::checkup_requested, this, [this] { pages_->go_to(Home::Checkup); });
    connect(notices_, &Notices::samples_requested, this, [this] {
        pages_->go_to(Home::Counters);
        pages_->counters().show_samples();
    });
    connect(commands_.about, &QAction::triggered, this, [this] {
        notices_->tell(
            Tone::Info,
            "FlopLab " FLOPLAB_VERSION
            " finds which hardware events count floating-point work, and whether to trust them. "
            "It is free software under the GNU GPL, version 3 or later, and is built with Qt " QT_VERSION_STR
            ".");
    });
}

void MainWindow::wire_files() {
    const auto on = [this](QAction* action, auto work) { connect(action, &QAction::triggered, this, work); };
    on(commands_.open, [this] {
        open(ask_open_paths(
            this, "Open", "Runs, CAT files and tables (*.floplab *.partial *.flops *.vec *.csv *.tsv *.txt)",
            true));
    });
    on(commands_.open_folder, [this] {
        if (const QString folder = ask_folder(this, "Open a folder of CAT's files"); !folder.isEmpty())
            open({folder});
    });
    for (QAction* example : commands_.examples)
        on(example, [this, example] { workbench_.open_example(example->data().toString()); });
    on(commands_.merge, [this] {
        QStringList paths = ask_open_paths(this, "Choose the runs to merge", "Runs (*.floplab)", true);
        if (paths.size() == 1 && workbench_.current()) paths.prepend(workbench_.current()->path);
        if (!paths.isEmpty()) workbench_.merge(paths);
    });
    on(commands_.save, [this] { exports_.save(*workbench_.current()); });
    on(commands_.close, [this] { close_runs({workbench_.current()->path}); });
    on(commands_.quit, [this] { close(); });
    on(commands_.check_spec, [this] {
        for (const QString& path : ask_open_paths(this, "Check against a spec", "Specs (*.spec)", false))
            check_against(path);
    });
    connect(&pages_->counters(), &CountersPage::spec_requested, commands_.check_spec, &QAction::trigger);
    connect(notices_, &Notices::discard_requested, this, &MainWindow::close_runs);
    connect(commands_.runs, &QComboBox::activated, this,
            [this] { workbench_.show(commands_.runs->currentData().toString()); });
    connect(&workbench_, &Workbench::import_incomplete, this,
            [this](const QStringList& paths, const ImportIncomplete& missing) {
                if (const auto options = ask_import_options(this, missing)) workbench_.open(paths, *options);
            });
}

void MainWindow::wire_machine() {
    connect(notices_, &Notices::machine_requested, commands_.remote, &QAction::trigger);
    connect(commands_.remote, &QAction::triggered, this, [this] { preferences_.ask_for_machine(); });
    connect(&workbench_, &Workbench::surveyed, this,
            [this] { setup_->set_survey(workbench_.survey() ? &*workbench_.survey() : nullptr); });
    connect(&launcher_, &Launcher::copied, this,
            [this](const QString& line) { status_->say("Copied: " + line); });
}

void MainWindow::wire_exports() {
    connect(commands_.export_plots, &QAction::triggered, this,
            [this] { exports_.export_figures(pages_->figures()); });
    connect(pages_, &PageStack::png_requested, commands_.export_plots, &QAction::trigger);
    connect(commands_.export_all_plots, &QAction::triggered, &exports_, &Exports::export_all_figures);
    for (QAction* format : commands_.formats)
        connect(format, &QAction::triggered, this,
                [this, format] { exports_.export_format(format->data().toString()); });
    connect(&pages_->counters(), &CountersPage::export_requested, &exports_, &Exports::export_format);
    connect(notices_, &Notices::export_requested, &exports_, &Exports::export_format);
    for (const TablePanel* table : findChildren<TablePanel*>())
        connect(table, &TablePanel::write_requested, this,
                [this](const QString& path, const auto& write) { workbench_.write(path, write); });
    connect(
        &workbench_, &Workbench::written, this,
        [this] {
            if (closing_) close();
        },
        Qt::QueuedConnection);
    connect(&workbench_, &Workbench::failed, this, [this] { closing_ = false; });
    connect(&exports_, &Exports::presets_written, this, [this](const QString& path) {
        const QString line = "export PAPI_CSV_EVENT_FILE=" + qt_text(shell_quoted(path.toStdString()));
        notices_->tell(Tone::Good, "To have PAPI use these formulas, run your program after: " + line,
                       {{"Copy", [line] { QGuiApplication::clipboard()->setText(line); }}});
    });
}

void MainWindow::show_state() {
    const Document* current = workbench_.current();
    const Run* run = workbench_.snapshot().run.get();
    const bool free = !workbench_.measuring();
    for (QAction* action :
         QList{commands_.run, commands_.scan, commands_.thorough_scan, commands_.user_kernel,
               commands_.remote, commands_.open, commands_.open_folder, commands_.merge} +
             commands_.examples)
        action->setEnabled(free);
    for (QAction* action : QList{commands_.export_all_plots, commands_.check_spec} + commands_.formats)
        action->setEnabled(run);
    for (QAction* action : {commands_.save, commands_.close}) action->setEnabled(free && current);
    commands_.stop->setEnabled(workbench_.busy() ||
                               (workbench_.surveying() && !workbench_.machine().ssh.empty()));
    commands_.resume->setEnabled(free && run && can_resume(*run));
    commands_.reuse_plan->setEnabled(run &&
                                     (run->plan.kind == PlanKind::Sweep || run->plan.kind == PlanKind::Gemm));
    commands_.copy_run_command->setEnabled(run && run->plan.kind < PlanKind::Import);
    commands_.machines->setEnabled(free);

    QComboBox& runs = *commands_.runs;
    runs.clear();
    for (const Document& document : workbench_.documents())
        runs.addItem(document.title + (document.unsaved ? " (unsaved)" : ""), document.path);
    runs.setCurrentIndex(current ? runs.findData(current->path) : -1);
    runs.setPlaceholderText(runs.count() == 0 ? "No run yet"
                                              : counted(std::size_t(runs.count()), "open run"));
    runs.setEnabled(free && runs.count() > 0);
    setWindowTitle(current ? runs.currentText() + " – FlopLab" : "FlopLab");
}

void MainWindow::open(const QStringList& paths) {
    QStringList rest;
    for (const QString& path : paths) {
        if (path.endsWith(".spec", Qt::CaseInsensitive))
            check_against(path);
        else if (path.endsWith(".so"))
            take_library(path);
        else
            rest << path;
    }
    if (!rest.isEmpty()) workbench_.open(rest);
}

// Only Run loads it: a file that is dropped by mistake must do nothing.
void MainWindow::take_library(const QString& path) {
    setup_->set_kernel_library(QFileInfo(path).absoluteFilePath());
    pages_->go_to(Home::RealCode);
    notices_->tell(Tone::Info, "Run loads " + path + ", and counts its floplab_run.",
                   {{"Run", [this] { run(); }}});
}

void MainWindow::check_against(const QString& spec_path) {
    const auto work = [this, spec_path](const StopFlag&) -> Background::Result {
        return [this, spec_path, spec = read_spec(spec_path.toStdString())] {
            pages_->counters().set_spec(spec, QFileInfo(spec_path).fileName());
            if (!workbench_.current() && !workbench_.busy())
                notices_->tell(Tone::Info,
                               "The next run will be checked against " + spec_path + ", under Spec.");
            pages_->go_to(Home::Counters);
        };
    };
    workbench_.background().start(Lane::Checking, work, workbench_.failure());
}

void MainWindow::close_runs(const QStringList& paths) {
    std::vector<Document> unsaved = workbench_.unsaved();
    std::erase_if(unsaved, [&](const Document& document) { return !paths.contains(document.path); });
    switch (unsaved.empty() ? Fate::Discard : ask_fate(this, unsaved, unsaved.size() == 1, false)) {
    case Fate::Discard:
        for (const QString& path : paths) workbench_.close(path);
        break;
    case Fate::Save:
        exports_.save(unsaved[0], [this](const QString& saved) { workbench_.close(saved); });
        break;
    default: break;
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    closing_ = exports_.busy();
    if (closing_) return event->ignore();
    const std::vector<Document> unsaved = workbench_.unsaved();
    const Fate fate = unsaved.empty()
                          ? Fate::Keep
                          : ask_fate(this, unsaved, unsaved.size() == 1 && !workbench_.measuring(),
                                     workbench_.can_keep_unsaved());
    if (fate == Fate::Save) exports_.save(unsaved[0], [this](const QString&) { close(); });
    if (fate == Fate::Save || fate == Fate::Cancel) return event->ignore();
    QSettings settings;
    setup_->remember(settings);
    pages_->gemm().remember(settings);
    preferences_.remember_layout();
    launcher_.forget_waiting();
    hide();
    workbench_.shut_down(fate == Fate::Keep);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!dropped_files(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    open(dropped_files(*event));
}

}  // namespace floplab
