#pragma once

#include <QWidget>

class QHBoxLayout;
class QStackedWidget;
class QTabBar;

namespace floplab {

// Tables, one on show at a time. Its filter and buttons share the row of the tabs, since height is scarce.
class TableTabs : public QWidget {
    Q_OBJECT

public:
    explicit TableTabs(const QString& name);

    void add(const QString& title, QWidget* table, QWidget* controls);
    void show_table(QWidget* table);
    bool shows(const QWidget* table) const;
    void set_title(QWidget* table, const QString& title);
    void set_icon(QWidget* table, const QIcon& icon);

Q_SIGNALS:
    void switched();

private:
    void follow_tab();

    QTabBar* tabs_;
    QHBoxLayout* row_;
    QStackedWidget* tables_;
    std::vector<QWidget*> controls_;
};

}  // namespace floplab
