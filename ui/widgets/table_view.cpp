#include "ui/widgets/table_view.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>
#include <numeric>

namespace floplab {
namespace {

QString title_of(const QAbstractItemModel& model, int column) {
    return model.headerData(column, Qt::Horizontal).toString();
}

// Tabs separate the cells on a clipboard, and a spreadsheet runs what looks like a formula.
QString pasteable(const QString& cell) {
    const QString text = cell.simplified();
    bool number = false;
    text.toDouble(&number);
    return !number && !text.isEmpty() && QStringView(u"=+-@\"").contains(text[0]) ? '\'' + text : text;
}

constexpr int kPadding = 4;  // pixels on each side of a cell, beyond the style's own

// Pads the cells, and lets their own colours show through the selection.
class CellPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyleOptionViewItem cell = option;
        initStyleOption(&cell, index);
        const bool selected = cell.state & QStyle::State_Selected;
        QColor wash = cell.palette.color(QPalette::Active, QPalette::Highlight);
        wash.setAlpha(cell.state & QStyle::State_Active ? 70 : 50);
        if (selected) painter->fillRect(cell.rect, cell.palette.base());
        if (selected) painter->fillRect(cell.rect, wash);
        painter->fillRect(cell.rect.adjusted(1, 1, 0, 0), std::exchange(cell.backgroundBrush, {}));
        cell.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus | QStyle::State_MouseOver);
        cell.features &= ~QStyleOptionViewItem::Alternate;
        if (!(cell.displayAlignment & Qt::AlignHCenter)) cell.rect.adjust(kPadding, 0, -kPadding, 0);
        // Events' names differ at their ends.
        if (!cell.text.contains(' ')) cell.textElideMode = Qt::ElideMiddle;
        cell.widget->style()->drawControl(QStyle::CE_ItemViewItem, &cell, painter, cell.widget);
    }
};

}  // namespace

TableView::TableView(const QString& name) {
    setItemDelegate(new CellPainter(this));
    horizontalHeader()->setMinimumSectionSize(24);
    connect(horizontalHeader(), &QHeaderView::sectionResized, this, [this](int column) {
        const bool dragged = horizontalHeader()->underMouse() && QGuiApplication::mouseButtons();
        if (dragged && column + 1 < model()->columnCount()) sized_by_user_ = true;
    });
    setAccessibleName(name);
    setSelectionBehavior(SelectRows);
    setEditTriggers(NoEditTriggers);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setStretchLastSection(true);

    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("&Copy", this, [this] { copy(); });
}

void TableView::set_empty_text(const QString& text) {
    empty_text_ = text;
    viewport()->update();
}

void TableView::fit_columns() {
    constexpr int kFittedRows = 30;
    if (sized_by_user_) return;
    const QFontMetrics metrics = fontMetrics();
    const int columns = model()->columnCount(), rows = std::min(model()->rowCount(), kFittedRows);
    const int widest = (columns > 5 ? 40 : 64) * metrics.averageCharWidth();
    for (int column = 0; column < columns; ++column) {
        const QString title = title_of(*model(), column);
        const int padding = 2 * kPadding + (title.contains('\n') ? 2 : 8);
        int width = metrics.size(0, title).width();
        // The last column takes whatever room is left.
        const int most = column + 1 < columns ? widest : 24 * metrics.averageCharWidth();
        for (int row = 0; row < rows && width < most; ++row) {
            const QModelIndex cell = model()->index(row, column);
            const int sign = cell.data(Qt::DecorationRole).isValid() ? metrics.height() + 10 : 0;
            width = std::max(
                width, std::min(most, sign + metrics.horizontalAdvance(cell.data().toString().left(100))));
        }
        setColumnWidth(column, width + padding);
    }
}

void TableView::copy() const {
    std::vector<int> rows;
    for (const QItemSelectionRange& range : selectionModel()->selection())
        for (int row = range.top(); row <= range.bottom(); ++row) rows.push_back(row);
    if (rows.empty()) {
        rows.resize(std::size_t(model()->rowCount()));
        std::iota(rows.begin(), rows.end(), 0);
    }
    std::sort(rows.begin(), rows.end());
    const std::size_t copied = std::min<std::size_t>(rows.size(), kMostCopiedRows);

    QString text;
    const auto add_line = [&](const auto& cell) {
        for (int column = 0; column < model()->columnCount(); ++column)
            text += pasteable(cell(column)) + (column + 1 < model()->columnCount() ? '\t' : '\n');
    };
    add_line([&](int column) { return title_of(*model(), column); });
    for (std::size_t i = 0; i < copied; ++i)
        add_line([&](int column) { return model()->index(rows[i], column).data().toString(); });
    if (copied < rows.size())
        text +=
            QString("%1 more rows were left out: export as CSV to get them all.\n").arg(rows.size() - copied);
    QGuiApplication::clipboard()->setText(text);
}

void TableView::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model() && model()->rowCount() > 0) return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     empty_text_);
}

void TableView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) return copy();
    QTableView::keyPressEvent(event);
}

}  // namespace floplab
