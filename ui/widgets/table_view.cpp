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

QImage table_picture(const QAbstractItemModel& model, const QString& title, const QString& caption) {
    constexpr int kMargin = 32, kPadding = 12, kLine = 40, kMostRows = 400, kWidestColumn = 1800;
    QFont plain = QGuiApplication::font();
    plain.setPixelSize(22);
    QFont bold = plain;
    bold.setBold(true);
    const QFontMetrics metrics(plain), bold_metrics(bold);

    const int rows = std::min(model.rowCount(), kMostRows);
    std::vector<int> edges{kMargin};
    int head = kLine;
    for (int column = 0; column < model.columnCount(); ++column) {
        const QSize heading = bold_metrics.size(0, title_of(model, column));
        int width = heading.width();
        head = std::max(head, heading.height() + kPadding);
        for (int row = 0; row < rows; ++row)
            width =
                std::max(width, metrics.horizontalAdvance(model.index(row, column).data().toString()) + 2);
        edges.push_back(edges.back() + std::min(width, kWidestColumn) + 2 * kPadding);
    }
    const int right = std::max({edges.back(), 1600 - kMargin, kMargin + metrics.horizontalAdvance(caption)});
    const int top = kMargin + 2 * kLine + kPadding + head;
    QImage image(right + kMargin, top + (rows + 1) * kLine + kPadding, QImage::Format_RGB32);
    image.fill(Qt::white);

    QPainter painter(&image);
    const auto write = [&](const QRect& box, const QFont& font, QColor colour, int align,
                           const QString& text) {
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(box.adjusted(kPadding, 0, -kPadding, 0), align | Qt::AlignVCenter, text);
    };
    const auto line_at = [&](int y) { return QRect(kMargin, y, image.width() - kMargin, kLine); };
    const auto box_at = [&](int column, int y, int height) {
        return QRect(edges[column], y, edges[column + 1] - edges[column], height);
    };
    write(line_at(kMargin), bold, Qt::black, 0, title);
    write(line_at(kMargin + kLine), plain, Qt::darkGray, 0, caption);
    for (int column = 0; column < model.columnCount(); ++column) {
        write(box_at(column, top - head, head), bold, Qt::black,
              model.headerData(column, Qt::Horizontal, Qt::TextAlignmentRole).toInt(),
              title_of(model, column));
        for (int row = 0; row < rows; ++row) {
            const QModelIndex cell = model.index(row, column);
            const QRect box = box_at(column, top + row * kLine, kLine);
            if (row % 2) painter.fillRect(box, QColor(0xf3f5f8));
            painter.fillRect(box, cell.data(Qt::BackgroundRole).value<QBrush>());
            write(box, plain, Qt::black, cell.data(Qt::TextAlignmentRole).toInt(),
                  metrics.elidedText(cell.data().toString(), Qt::ElideRight, kWidestColumn));
        }
    }
    painter.fillRect(kMargin, top - 1, edges.back() - kMargin, 2, Qt::black);
    if (rows < model.rowCount())
        write(line_at(top + rows * kLine), plain, Qt::darkGray, 0,
              QString("The first %1 of %2 rows.").arg(rows).arg(model.rowCount()));
    return image;
}

}  // namespace floplab
