#pragma once

#include <QTableView>

namespace floplab {

// How every table looks: whole rows are selected, Ctrl+C copies them, and an empty one says what to do.
class TableView : public QTableView {
public:
    explicit TableView(const QString& name);

    void set_empty_text(const QString& text);
    // Fits the columns to their first rows, unless the user has dragged one.
    void fit_columns();
    // The selected rows, or all if none is, as cells that a spreadsheet takes as they are.
    void copy() const;

    static constexpr int kMostCopiedRows = 20'000;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QString empty_text_;
    bool sized_by_user_ = false;
};

}  // namespace floplab
