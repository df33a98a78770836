#pragma once

#include <QHeaderView>

namespace floplab {

// A title's last line stands over its column. The lines before it name a group, and are written once over the
// neighbouring columns that share them. The first column stays in place while the others scroll.
class TableHeader : public QHeaderView {
public:
    TableHeader();

    // What the column's title needs, in pixels.
    int title_width(int column) const;
    // How much of the left edge the first column covers while the others are scrolled under it; else 0.
    int pinned_width() const;
    QSize sizeHint() const override;

protected:
    void initStyleOptionForIndex(QStyleOptionHeader* option, int column) const override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QString title(int column) const;
    QString group(int column) const;
    // The first column of its group, and the one after the last.
    std::pair<int, int> group_around(int column) const;
};

}  // namespace floplab
