#include "ui/pages/page.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>

#include "ui/charts/figure_view.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table_panel.h"
#include "ui/widgets/table_tabs.h"

namespace floplab {
namespace {

constexpr int kRefreshMilliseconds = 30;

}  // namespace

Page::Page(const QString& name, QWidget* parent)
    : QWidget(parent),
      view_(new FigureView("Plot of " + name)),
      tables_(new TableTabs("Tables of " + name)),
      sides_(new QHBoxLayout(this)),
      bar_(new QHBoxLayout),
      headline_(plain_label()),
      png_(push_button("Plot as PNG…",
                       "Save the plot as it is shown, with its title, legend, CPU and source")) {
    setAccessibleName(name);
    headline_->setAccessibleName("Headline");
    auto* splitter = new QSplitter(Qt::Vertical);
    auto* column = new QVBoxLayout;
    sides_->setContentsMargins(6, 6, 6, 4);
    sides_->addLayout(column, 1);
    column->addLayout(bar_);
    column->addWidget(splitter, 1);
    bar_->addWidget(headline_, 1);
    bar_->addWidget(png_);

    auto* upper = new QWidget;
    auto* stack = new QVBoxLayout(upper);
    stack->setContentsMargins(0, 0, 0, 0);
    stack->setSpacing(0);
    stack->addWidget(view_, 1);
    splitter->addWidget(upper);
    splitter->addWidget(tables_);
    splitter->setObjectName(name);  // the window remembers the splitters that have a name
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({6400, 3600});

    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &Page::catch_up);
    connect(png_, &QPushButton::clicked, this, &Page::png_requested);
}

std::vector<Figure> Page::figures() {
    catch_up();
    return view_->figures();
}

void Page::set_busy(bool busy) {
    for (QPushButton* button : start_buttons_) button->setEnabled(!busy);
}

void Page::refresh_soon() {
    outdated_ = true;
    if (isVisible() && !timer_.isActive()) timer_.start(kRefreshMilliseconds);
}

void Page::catch_up() {
    if (std::exchange(outdated_, false)) refresh();
}

void Page::showEvent(QShowEvent*) { catch_up(); }

QPushButton* Page::add_start_button(const QString& text, const QString& tooltip) {
    QPushButton* button = push_button(text, tooltip);
    bar_->insertWidget(int(start_buttons_.size()), button);
    start_buttons_.push_back(button);
    return button;
}

void Page::add_control(QWidget* control) { bar_->insertWidget(bar_->count() - 1, control); }

void Page::add_side_panel(QWidget* panel) { sides_->insertWidget(0, panel); }

void Page::add_above_figure(QWidget* widget) {
    static_cast<QBoxLayout*>(view_->parentWidget()->layout())->insertWidget(0, widget);
}

TablePanel* Page::add_table(const QString& title, const QString& empty_text) {
    auto* table = new TablePanel(title);
    table->set_empty_text(empty_text);
    tables_->add(title, table, table->controls());
    return table;
}

void Page::set_headline(const QString& text, bool alarming) {
    QPalette colours;
    if (alarming) colours.setColor(QPalette::WindowText, qt_colour(Ink::Warning, is_dark(palette())));
    headline_->setPalette(colours);
    headline_->setText(text);
}

void Page::set_figure(Figure figure) {
    for (TablePanel* table : tables_->findChildren<TablePanel*>()) table->set_caption(qt_text(figure.origin));
    png_->setEnabled(!figure.panels.empty());
    view_->set_figure(std::move(figure));
}

void RunPage::show_run(std::shared_ptr<const Run> run, std::shared_ptr<const Analysis> analysis) {
    if (!run || !run_ || run->started != run_->started || run->plan != run_->plan) view_->reset_view();
    run_ = std::move(run);
    analysis_ = std::move(analysis);
    refresh_soon();
}

const Run& RunPage::run() const {
    static const Run kNoRun;
    return run_ ? *run_ : kNoRun;
}

}  // namespace floplab
