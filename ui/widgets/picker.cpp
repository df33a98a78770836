#include "ui/widgets/picker.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>
#include <QTreeView>

#include "ui/theme.h"
#include "ui/widgets/parts.h"

namespace floplab {

Picker::Picker(const QString& title, bool with_notes)
    : search_(line_edit("Search " + title.toLower(), "Search",
                        "Words in a name or a description, or a pattern such as *fma*.\n"
                        "Enter moves to the list, where Space ticks.")),
      counts_(hint_label()),
      tree_(new QTreeView) {
    setObjectName(title);
    tree_->setAccessibleName(title);
    tree_->setModel(&model_);
    tree_->setUniformRowHeights(true);
    tree_->setIndentation(14);
    tree_->setTextElideMode(with_notes ? Qt::ElideRight : Qt::ElideMiddle);
    tree_->setAllColumnsShowFocus(true);
    tree_->header()->hide();
    tree_->header()->setSectionResizeMode(QHeaderView::Stretch);
    tree_->setColumnHidden(1, !with_notes);
    tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
    tree_->addAction("Tick &all that are shown", this, [this] { model_.tick_under({}, true); });
    tree_->addAction("Tick &none", this, [this] { model_.set_ticked({}); });
    tree_->addAction("Tick the &default ones", this, [this] { set_ticked(defaults_); });
    ticked_only_ = tree_->addAction("Show only &ticked", this, [this] { filter(); });
    ticked_only_->setCheckable(true);

    auto* more = new QToolButton;
    more->setIcon(icon("more"));
    more->setAutoRaise(true);
    more->setToolTip("Tick all, none or the default " + title.toLower());
    more->setAccessibleName(more->toolTip());
    more->setPopupMode(QToolButton::InstantPopup);
    more->setMenu(new QMenu(more));
    more->menu()->addActions(tree_->actions());
    counts_->setWordWrap(false);
    counts_->setMinimumWidth(1);

    auto* head = new QHBoxLayout;
    head->addWidget(heading_label(title));
    head->addStretch();
    head->addWidget(counts_);
    auto* bar = new QHBoxLayout;
    bar->addWidget(search_);
    bar->addWidget(more);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    layout->addLayout(head);
    layout->addLayout(bar);
    layout->addWidget(tree_);

    connect(search_, &QLineEdit::textChanged, this, &Picker::filter);
    connect(search_, &QLineEdit::returnPressed, tree_, qOverload<>(&QWidget::setFocus));
    connect(&model_, &TickTreeModel::ticks_changed, tree_->viewport(), qOverload<>(&QWidget::update));
    connect(&model_, &TickTreeModel::ticks_changed, this, &Picker::show_counts);
    connect(&model_, &TickTreeModel::ticks_changed, this, &Picker::ticks_changed);
    const auto highlight = [this](const QModelIndex& index) {
        if (const Choice* choice = model_.choice_at(index)) Q_EMIT highlighted(*choice);
    };
    connect(tree_->selectionModel(), &QItemSelectionModel::currentChanged, this, highlight);
    connect(tree_, &QTreeView::clicked, this, highlight);
}

void Picker::set_choices(std::vector<Choice> choices, std::vector<std::string> defaults) {
    defaults_ = std::move(defaults);
    model_.set_choices(std::move(choices));
    set_ticked(defaults_);
}

void Picker::set_ticked(const std::vector<std::string>& names) {
    model_.set_ticked(names);
    filter();
    for (int row = 0; row < model_.rowCount(); ++row)
        if (model_.index(row, 0).data(Qt::CheckStateRole).toInt() != Qt::Unchecked)
            return tree_->scrollTo(model_.index(row, 0));
}

void Picker::focus_search() {
    search_->setFocus();
    search_->selectAll();
}

void Picker::filter() {
    model_.set_filter(search_->text(), ticked_only_->isChecked());
    if (search_->text().trimmed().isEmpty() && model_.rowCount() > 1)
        open_ticked_groups({});
    else
        tree_->expandAll();
    show_counts();
}

void Picker::open_ticked_groups(const QModelIndex& parent) {
    for (int row = 0; row < model_.rowCount(parent); ++row) {
        const QModelIndex group = model_.index(row, 0, parent);
        if (model_.choice_at(group) || group.data(Qt::CheckStateRole).toInt() == Qt::Unchecked) continue;
        tree_->expand(group);
        open_ticked_groups(group);
    }
}

void Picker::show_counts() {
    const std::size_t all = model_.choices().size(), shown = model_.shown_count();
    const QString ticks = QString("%1 ticked").arg(model_.ticked().size());
    counts_->setText(all == 0       ? QString()
                     : shown == all ? ticks + QString(" of %1").arg(all)
                                    : ticks + QString(" · showing %1 of %2").arg(shown).arg(all));
}

}  // namespace floplab
