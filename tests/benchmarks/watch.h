#pragma once

#include <QApplication>
#include <QElapsedTimer>
#include <QTimer>
#include <algorithm>

namespace floplab::testing {

// Watches the window's thread while it lives.
class Watch : public QObject {
public:
    Watch() {
        QApplication::instance()->installEventFilter(this);
        connect(&beat_, &QTimer::timeout, [this] { longest_ = std::max(longest_, since_beat_.restart()); });
        beat_.start(1);
        since_beat_.start();
    }

    double longest_stall_ms() const { return double(std::max(longest_, since_beat_.elapsed())); }
    int plot_frames = 0;

private:
    bool eventFilter(QObject* watched, QEvent* event) override {
        plot_frames += event->type() == QEvent::Paint && watched->inherits("floplab::FigureView");
        return false;
    }

    QTimer beat_;
    QElapsedTimer since_beat_;
    qint64 longest_ = 0;
};

}  // namespace floplab::testing
