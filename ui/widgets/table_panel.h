#pragma once

#include <QWidget>

#include "ui/models/table_model.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;

namespace floplab {

class TableView;

// Shows a core Table, which can be sorted, filtered, copied, and exported as CSV and PNG.
class TablePanel : public QWidget {
    Q_OBJECT

public:
    // `title` names it for screen readers, in its PNG and in the files that it offers.
    explicit TablePanel(const QString& title, QWidget* parent = nullptr);

    // Call it as often as the data changes: the order, the filter, the scroll position and the selection
    // stay. A row is known by its first cell if no other row has the same, and else by its number.
    void set_table(Table table, TableModel::Look look = {});
    // Also forgets the filter and the order, which were meant for other data.
    void clear();
    // What to do to fill the table.
    void set_empty_text(const QString& text);
    // The CPU and the source, for the PNG and the CSV.
    void set_caption(const QString& caption) { caption_ = caption; }
    // Puts a control of the page's own beside the filter.
    void add_control(QWidget* control);

    // The filter and the buttons, which stand above the table unless another layout takes them.
    QWidget* controls() const;

    // Rows of the Table, in the order in which they are shown.
    std::vector<std::size_t> selected_rows() const;
    void select_row(std::size_t row);
    const Table& table() const { return model_.table(); }
    TableView& view() const { return *view_; }

    // Of the rows that are shown.
    void export_csv(const QString& path);
    void export_png(const QString& path);

Q_SIGNALS:
    // By the user or by select_row, not by set_table.
    void selection_changed();
    // `write` is slow, may be called on any thread, and throws Error.
    void write_requested(const QString& path, const std::function<void()>& write);

private:
    void keeping_place(const std::function<void()>& change);
    void ask_and_save(const QString& extension);

    QString title_, caption_, empty_text_;
    TableModel model_;
    TableView* view_;
    QLineEdit* filter_;
    QLabel* count_;
    QHBoxLayout* bar_;
    bool changing_ = false;
};

}  // namespace floplab
