#include "ui/panels/welcome.h"

#include <QAction>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/theme.h"
#include "ui/widgets/parts.h"

namespace floplab {

Welcome::Welcome() : ways_(new QGridLayout) {
    auto* logo = new QLabel;
    logo->setPixmap(app_icon().pixmap(56));
    QLabel* question = heading_label(
        "Which events count floating-point work, what exactly do they count, and can you trust them?");
    auto* head = new QHBoxLayout;
    head->setSpacing(16);
    head->addWidget(logo);
    head->addWidget(question, 1);
    ways_->setHorizontalSpacing(16);
    ways_->setVerticalSpacing(14);
    ways_->setColumnStretch(1, 1);

    auto* column = new QWidget;
    column->setMaximumWidth(620);
    auto* parts = new QVBoxLayout(column);
    parts->setSpacing(26);
    parts->addStretch(2);
    parts->addLayout(head);
    parts->addLayout(ways_);
    parts->addStretch(3);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(column);
}

void Welcome::add_way(QAction* action, const QString& title, const QString& explanation) {
    QPushButton* button = push_button(title, {});
    button->setIcon(action->icon());
    button->setAccessibleDescription(explanation);
    button->setMinimumHeight(2 * button->fontMetrics().height() + 4);
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    const int row = ways_->rowCount();
    ways_->addWidget(button, row, 0);
    ways_->addWidget(hint_label(explanation), row, 1);
}

}  // namespace floplab
