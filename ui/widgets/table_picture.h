#pragma once

#include <QBrush>
#include <QFont>
#include <QImage>
#include <vector>

class QAbstractItemModel;

namespace floplab {

// A table as black on white, under a title and a caption, at least 1,600 pixels wide.
class TablePicture {
public:
    // Copies what it needs of the model, which is quick.
    TablePicture(const QAbstractItemModel& model, QString title, QString caption);

    // Any thread may call it.
    QImage draw() const;

private:
    struct Box {
        QString text;
        int alignment = 0;
        QBrush fill;
    };

    QString title_, caption_, footnote_;
    QFont font_;
    std::vector<std::vector<Box>> rows_;  // the headings first
};

}  // namespace floplab
