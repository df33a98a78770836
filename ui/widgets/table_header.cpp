#include "ui/widgets/table_header.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

namespace floplab {

TableHeader::TableHeader() : QHeaderView(Qt::Horizontal) {
    setSectionsClickable(true);
    setMinimumSectionSize(24);
    setStretchLastSection(true);
    setSortIndicator(-1, Qt::AscendingOrder);
    setSortIndicatorClearable(true);
}

// A panel's model ends before its view, which is then laid out once more.
QString TableHeader::title(int column) const {
    return model() ? model()->headerData(column, Qt::Horizontal).toString() : QString();
}

QString TableHeader::group(int column) const {
    const QString whole = title(column);
    return whole.contains('\n') ? whole.section('\n', 0, -2).replace('\n', ' ') : QString();
}

std::pair<int, int> TableHeader::group_around(int column) const {
    const QString name = group(column);
    int first = column, end = column + 1;
    while (!name.isEmpty() && first > 0 && group(first - 1) == name) --first;
    while (!name.isEmpty() && end < count() && group(end) == name) ++end;
    return {first, end};
}

int TableHeader::title_width(int column) const {
    const auto [first, end] = group_around(column);
    return std::max(fontMetrics().horizontalAdvance(title(column).section('\n', -1)),
                    fontMetrics().horizontalAdvance(group(column)) / (end - first));
}

int TableHeader::pinned_width() const {
    return offset() > 0 && sectionSize(0) < width() / 2 ? sectionSize(0) : 0;
}

QSize TableHeader::sizeHint() const {
    int lines = 1;
    for (int column = 0; column < count() && lines == 1; ++column) lines += !group(column).isEmpty();
    return {length(), count() > 0 ? lines * fontMetrics().height() + 8 : 0};
}

void TableHeader::initStyleOptionForIndex(QStyleOptionHeader* option, int column) const {
    QHeaderView::initStyleOptionForIndex(option, column);
    option->text = title(column).section('\n', -1);
}

void TableHeader::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    const int top = std::max(0, height() - fontMetrics().height() - 8);
    const auto paint_title = [&](int column, int x) {
        painter.save();
        paintSection(&painter, {x, top, sectionSize(column), height() - top}, column);
        painter.restore();
    };
    const auto clear = [&](int right) {
        painter.fillRect(0, 0, right, height(), palette().base());
        painter.fillRect(0, height() - 1, right, 1, palette().mid());
    };
    const QRect in_sight = viewport()->rect().adjusted(pinned_width(), 0, 0, 0);
    clear(width());
    for (int column = 0; column < count();) {
        const int end = group_around(column).second;
        const QRect span(QPoint(sectionViewportPosition(column), 3),
                         QPoint(sectionViewportPosition(end - 1) + sectionSize(end - 1) - 1, top + 3));
        if (const QString name = group(column); !name.isEmpty()) {
            painter.setPen(palette().color(QPalette::PlaceholderText));
            painter.drawText(span & in_sight, Qt::AlignCenter, name);
            for (const int edge : {span.left() - 1, span.right()})
                painter.fillRect(edge, 4, 1, top, palette().mid());
        }
        for (; column < end; ++column) paint_title(column, sectionViewportPosition(column));
    }
    clear(pinned_width());
    if (pinned_width() > 0) paint_title(0, 0);
}

// The column under the pinned one cannot be seen, so a click there must not sort by it.
void TableHeader::mousePressEvent(QMouseEvent* event) {
    if (event->position().x() >= pinned_width()) QHeaderView::mousePressEvent(event);
}

}  // namespace floplab
