#include "ui/widgets/table_tabs.h"

#include <QBoxLayout>
#include <QShortcut>
#include <QStackedWidget>
#include <QTabBar>

namespace floplab {

TableTabs::TableTabs(const QString& name)
    : tabs_(new QTabBar), row_(new QHBoxLayout), tables_(new QStackedWidget) {
    tabs_->setAccessibleName(name);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    row_->setSpacing(12);
    row_->addWidget(tabs_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    layout->addLayout(row_);
    layout->addWidget(tables_, 1);

    connect(tabs_, &QTabBar::currentChanged, this, &TableTabs::follow_tab);
    const auto step_with = [this](QKeySequence::StandardKey keys, int step) {
        new QShortcut(keys, this, [this, step] {
            tabs_->setCurrentIndex((tabs_->currentIndex() + step + tabs_->count()) % tabs_->count());
        });
    };
    step_with(QKeySequence::NextChild, 1);
    step_with(QKeySequence::PreviousChild, -1);
}

void TableTabs::add(const QString& title, QWidget* table, QWidget* controls) {
    row_->addWidget(controls, 1);
    controls->setVisible(controls_.empty());
    controls_.push_back(controls);
    tables_->addWidget(table);
    tabs_->addTab(title);
    tabs_->updateGeometry();  // a hidden tab bar does not tell its layout that it has grown
}

void TableTabs::follow_tab() {
    tables_->setCurrentIndex(tabs_->currentIndex());
    for (QWidget* controls : controls_) controls->hide();
    controls_[std::size_t(tabs_->currentIndex())]->show();
    Q_EMIT switched();
}

void TableTabs::show_table(QWidget* table) { tabs_->setCurrentIndex(tables_->indexOf(table)); }

bool TableTabs::shows(const QWidget* table) const { return tables_->currentWidget() == table; }

void TableTabs::set_title(QWidget* table, const QString& title) {
    tabs_->setTabText(tables_->indexOf(table), title);
    tabs_->updateGeometry();
}

void TableTabs::set_icon(QWidget* table, const QIcon& icon) {
    tabs_->setTabIcon(tables_->indexOf(table), icon);
    tabs_->updateGeometry();
}

}  // namespace floplab
