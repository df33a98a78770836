#pragma once

#include <QWidget>
#include <functional>

#include "core/analysis/analysis.h"
#include "ui/models/tick_tree_model.h"

class QPushButton;
class QTextBrowser;

namespace floplab {

// All that is known about the event, metric or kernel that the user last pointed at.
class DetailsPanel : public QWidget {
    Q_OBJECT

public:
    DetailsPanel();

    void show_judgement(const Judgement& judgement, const Event& event, const Host& host);
    void show_metric(const Metric& metric);
    void show_choice(const Choice& choice);
    void show_hint(const QString& hint);
    bool shows_choice() const { return shows_choice_; }

Q_SIGNALS:
    void report_requested();

protected:
    void changeEvent(QEvent* event) override;

private:
    // `compose` is called again when the theme changes.
    void present(std::function<QString()> compose, bool faulty);

    std::function<QString()> compose_;
    QString shown_;
    bool shows_choice_ = false;
    QTextBrowser* text_;
    QPushButton* copy_;
    QPushButton* report_;
};

}  // namespace floplab
