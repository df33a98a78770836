#pragma once

#include <QObject>

#include "core/plot/figure.h"
#include "ui/workbench.h"

namespace floplab {

// Asks where a file is to go, and has it written in the background from the run as it is at that moment.
class Exports : public QObject {
    Q_OBJECT

public:
    Exports(Workbench& workbench, QWidget& window) : workbench_(workbench), window_(window) {}

    // `done` is called with the new path, once the file is whole.
    void save(const Document& document, const std::function<void(const QString&)>& done = {});
    void export_figures(std::vector<Figure> figures);
    void export_all_figures();
    // A name from export_formats.
    void export_format(const QString& name);

    // Whether a file is still to be written.
    bool busy() const { return drawing_ > 0 || workbench_.writing(); }

Q_SIGNALS:
    void presets_written(const QString& path);

private:
    QString offered_name(const QString& ending) const;
    void draw_and_write(std::vector<Figure> figures, const QString& path);

    Workbench& workbench_;
    QWidget& window_;
    int drawing_ = 0;
};

}  // namespace floplab
