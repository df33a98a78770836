// What the pages of results share: a figure above tables, with a bar of buttons on top. A page starts
// nothing itself, and knows no thread.
#pragma once

#include <QTimer>
#include <QWidget>
#include <memory>

#include "core/model/run.h"
#include "core/plot/figure.h"

class QHBoxLayout;
class QLabel;
class QPushButton;

namespace floplab {

struct Analysis;
class FigureView;
class TablePanel;
class TableTabs;

class Page : public QWidget {
    Q_OBJECT

public:
    // What is on show, for draw_pictures. Empty if nothing is.
    std::vector<Figure> figures();
    // While a measurement runs, the page offers to start none.
    void set_busy(bool busy);
    // What its first button starts, if that is a measurement. Throws Error if its options have a mistake.
    virtual std::optional<Plan> plan() const { return std::nullopt; }

Q_SIGNALS:
    // The page leaves the plan's source, events and CPUs unset.
    void start_requested(const floplab::Plan& plan);
    // The user wants figures() as a PNG file.
    void png_requested();

protected:
    Page(const QString& name, QWidget* parent);

    // Brings the figure and the tables up to date. It is put off while the page is hidden.
    virtual void refresh() = 0;
    void refresh_soon();
    void showEvent(QShowEvent* event) override;

    // Left of the headline, and disabled while busy.
    QPushButton* add_start_button(const QString& text, const QString& tooltip);
    // Right of the headline.
    void add_control(QWidget* control);
    // Left of everything else.
    void add_side_panel(QWidget* panel);
    void add_above_figure(QWidget* widget);
    TablePanel* add_table(const QString& title, const QString& empty_text);
    void set_headline(const QString& text, bool alarming = false);
    // Its origin becomes the caption of the tables.
    void set_figure(Figure figure);

    FigureView* const view_;
    TableTabs* const tables_;

private:
    void catch_up();

    QHBoxLayout *const sides_, *const bar_;
    QLabel* const headline_;
    QPushButton* const png_;
    std::vector<QPushButton*> start_buttons_;
    QTimer timer_;
    bool outdated_ = true;
};

// A page about one run.
class RunPage : public Page {
    Q_OBJECT

public:
    // Another run, or a later state of the same; null for none. It only arms a timer. `analysis` may be null.
    void show_run(std::shared_ptr<const Run> run, std::shared_ptr<const Analysis> analysis = {});
    // Whether the run has anything for this page.
    virtual bool has_results(const Run& run) const = 0;

protected:
    using Page::Page;

    const Run& run() const;
    const Analysis* analysis() const { return analysis_.get(); }

private:
    std::shared_ptr<const Run> run_;
    std::shared_ptr<const Analysis> analysis_;
};

}  // namespace floplab
