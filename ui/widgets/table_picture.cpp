#include "ui/widgets/table_picture.h"

#include <QAbstractItemModel>
#include <QGuiApplication>
#include <QPainter>
#include <algorithm>

namespace floplab {
namespace {

constexpr int kMostRows = 200;
// In pixels.
constexpr int kMargin = 32, kPadding = 12, kLine = 40, kWidestColumn = 1800, kNarrowestPicture = 1600;

}  // namespace

TablePicture::TablePicture(const QAbstractItemModel& model, QString title, QString caption)
    : title_(std::move(title)), caption_(std::move(caption)), font_(QGuiApplication::font()) {
    font_.setPixelSize(22);
    const int rows = std::min(model.rowCount(), kMostRows);
    if (rows < model.rowCount())
        footnote_ = QString("The first %1 of %2 rows.").arg(rows).arg(model.rowCount());
    for (int row = -1; row < rows; ++row) {
        auto& boxes = rows_.emplace_back();
        for (int column = 0; column < model.columnCount(); ++column) {
            const auto data = [&](int role) {
                return row < 0 ? model.headerData(column, Qt::Horizontal, role)
                               : model.index(row, column).data(role);
            };
            boxes.push_back({data(Qt::DisplayRole).toString(), data(Qt::TextAlignmentRole).toInt(),
                             data(Qt::BackgroundRole).value<QBrush>()});
        }
    }
}

QImage TablePicture::draw() const {
    QFont bold = font_;
    bold.setBold(true);
    const QFontMetrics metrics(font_), bold_metrics(bold);

    std::vector<int> edges{kMargin};
    int head = kLine;
    for (std::size_t column = 0; column < rows_[0].size(); ++column) {
        const QSize heading = bold_metrics.size(0, rows_[0][column].text);
        head = std::max(head, heading.height() + kPadding);
        int width = heading.width();
        for (const auto& row : rows_) width = std::max(width, metrics.size(0, row[column].text).width() + 2);
        edges.push_back(edges.back() + std::min(width, kWidestColumn) + 2 * kPadding);
    }
    const int words = std::max(bold_metrics.horizontalAdvance(title_), metrics.horizontalAdvance(caption_));
    const int width = std::max({edges.back() + kMargin, kNarrowestPicture, words + 2 * (kMargin + kPadding)});
    const int top = kMargin + 2 * kLine + kPadding + head;
    const int bottom = top + int(rows_.size() - 1) * kLine;
    QImage image(width, bottom + kLine + kPadding, QImage::Format_RGB32);
    image.fill(Qt::white);

    QPainter painter(&image);
    const auto write = [&](const QRect& place, const QFont& font, QColor colour, const Box& box) {
        painter.fillRect(place, box.fill);
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(place.adjusted(kPadding, 0, -kPadding, 0), box.alignment | Qt::AlignVCenter,
                         box.text);
    };
    const auto line_at = [&](int y) { return QRect(kMargin, y, width - kMargin, kLine); };
    write(line_at(kMargin), bold, Qt::black, {title_});
    write(line_at(kMargin + kLine), font_, QColor(0x555555), {caption_});
    write(line_at(bottom), font_, QColor(0x555555), {footnote_});
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        const int height = row == 0 ? head : kLine, y = top + int(row) * kLine - height;
        if (row > 0 && row % 2 == 0)
            painter.fillRect(kMargin, y, edges.back() - kMargin, height, QColor(0xf3f5f8));
        for (std::size_t column = 0; column < rows_[row].size(); ++column) {
            Box box = rows_[row][column];
            if (row > 0) box.text = metrics.elidedText(box.text, Qt::ElideRight, kWidestColumn);
            write(QRect(edges[column], y, edges[column + 1] - edges[column], height), row == 0 ? bold : font_,
                  Qt::black, box);
        }
    }
    painter.fillRect(kMargin, top - 1, edges.back() - kMargin, 2, Qt::black);
    return image;
}

}  // namespace floplab
