#pragma once

#include <QStackedWidget>
#include <map>
#include <memory>

#include "core/plot/figure.h"
#include "ui/commands.h"
#include "ui/workbench.h"

namespace floplab {

class Comparer;
class CountersPage;
class GemmPage;
class RunPage;

// The pages of the window, one on show at a time. It keeps each up to date with the workbench.
class PageStack : public QStackedWidget {
    Q_OBJECT

public:
    PageStack(Workbench& workbench, Commands& commands);
    ~PageStack() override;

    void go_to(Home page);
    Home page() const { return Home(currentIndex()); }
    CountersPage& counters() const { return *counters_; }
    GemmPage& gemm() const { return *gemm_; }
    // Those of the page on show.
    std::vector<Figure> figures() const;
    // None if the page runs the sweep that is set up beside it. Throws Error for a mistake in its form.
    std::optional<Plan> plan() const;

Q_SIGNALS:
    void start_requested(const floplab::Plan& plan);
    void png_requested();

private:
    QWidget* welcome() const;
    void add(QWidget* page, const QString& title, const QString& icon_name, const QString& tooltip);
    void hand_out_run();
    bool shows(Home page, const Run& run) const;
    void find_run_for(Home page);

    Workbench& workbench_;
    Commands& commands_;
    CountersPage* counters_;
    GemmPage* gemm_;
    std::map<Home, RunPage*> run_pages_;
    std::unique_ptr<Comparer> comparer_;
};

}  // namespace floplab
