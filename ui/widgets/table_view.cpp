#include "ui/widgets/table_view.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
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

}  // namespace

TableView::TableView(const QString& name) {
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
    horizontalHeader()->setResizeContentsPrecision(40);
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
    const int widest = 52 * fontMetrics().averageCharWidth();
    for (int column = 0; column < model()->columnCount(); ++column) {
        const int title = fontMetrics().size(0, title_of(*model(), column)).width();
        setColumnWidth(column, std::min(widest, std::max(sizeHintForColumn(column) + 8, title + 20)));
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
